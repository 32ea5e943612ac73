//! Faturista issues one Portuguese fiscal document per Stripe payment. See `docs/architecture.md`.

// Only the tests and the benchmarks see the modules. Every other build keeps them private, so that unused code shows.
cfg_if::cfg_if! {
    if #[cfg(feature = "test-support")] {
        pub mod actions;
        pub mod app;
        pub mod cli;
        pub mod clock;
        pub mod close;
        pub mod demo;
        pub mod ecb;
        pub mod fiscal;
        pub mod job_kind;
        pub mod limits;
        pub mod machine;
        pub mod mail;
        pub mod net;
        pub mod progress;
        pub mod provider;
        pub mod queue;
        pub mod refusal;
        pub mod saft;
        pub mod sandbox;
        pub mod spreadsheet;
        pub mod store;
        pub mod stripe;
        pub mod transitions;
        pub mod vault;
        pub mod vies;
        pub mod web;
        pub mod words;
        pub mod work;
    } else {
        mod actions;
        mod app;
        mod cli;
        mod clock;
        mod close;
        #[cfg(feature = "demo")]
        mod demo;
        mod ecb;
        mod fiscal;
        mod job_kind;
        mod limits;
        mod machine;
        mod mail;
        mod net;
        mod progress;
        mod provider;
        mod queue;
        mod refusal;
        mod saft;
        // The demo uses only part of what the simulators offer to the tests.
        #[cfg(feature = "demo")]
        #[allow(dead_code, unused_imports)]
        mod sandbox;
        mod spreadsheet;
        mod store;
        mod stripe;
        mod transitions;
        mod vault;
        mod vies;
        mod web;
        mod words;
        mod work;
    }
}

pub use cli::main;
