//! The parts of the console that its navigation names.

/// The entry of the menu that a page belongs to. Each has the message `nav-{section}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Section {
    Queue,
    Sales,
    Subscriptions,
    Close,
    Returns,
    /// With a `{slug}`, its pages get the company's tabs.
    Companies,
    Events,
    /// Its pages get the settings' tabs.
    Settings,
    Demo,
    Account,
    Guide,
}
