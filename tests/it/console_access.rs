//! Who gets into the console, and what each route refuses.

use faturista::actions::{people, sign_in_codes};
use faturista::sandbox::SaleSpec;
use faturista::store::access::users::{self, Role, User};
use faturista::web::console::{self, Access, welcome_path};

use crate::browser::{Browser, complaint, hidden_fields};
use crate::world::{ACTOR, HOUR, MINUTE, World};

const PASSWORD: &str = "uma frase inventada";

fn with_first_administrator(world: &World) -> Browser<'_> {
    let (link, browser) = (welcome_path(&people::first_link(&world.app).unwrap().unwrap()), Browser::anonymous(world));
    let fields =
        [("name", "Ana Exemplo"), ("email", " Ana@Example.com "), ("password", PASSWORD), ("repeat", PASSWORD)];
    assert_eq!(browser.post(&link, &fields).header("location"), Some("/"));
    assert!(complaint(&Browser::anonymous(world).post(&link, &fields).text()).contains("already used"));
    browser
}

fn sign_in(world: &World, password: &str, code: &str) -> String {
    let answer = Browser::anonymous(world).post("/login", &[("email", ACTOR), ("current", password), ("code", code)]);
    if answer.status == 303 { "in".to_owned() } else { complaint(&answer.text()).to_owned() }
}

#[test]
fn every_route_refuses_a_stranger_a_missing_token_a_readers_write_and_another_company() {
    let world = World::new();
    let (own, other) = (world.invoicexpress("oficina"), world.invoicexpress("atelier"));
    let sale = other.shop.invoice(&SaleSpec::new());
    let refund = other.shop.refund(&sale, 100);
    world.process(&other, sale.events.iter().chain(&refund.events));
    let anonymous = Browser::anonymous(&world);
    let administrator = Browser::administrator(&world);
    let reader = Browser::signed_in(&world, "leitor@example.com", Role::Reader, None);
    let limited = Browser::signed_in(&world, "rui@example.com", Role::Accountant, Some(vec![world.company(&own).id]));

    let routes = console::routes();
    for route in &routes {
        let path = |slug: &str| {
            let id = if route.path.contains("/refunds/") { &refund.id } else { &sale.id };
            let fill = |part: &str| match part {
                "{slug}" => slug.to_owned(),
                "{id}" => id.clone(),
                "{month}" | "{period}" => "2027-03".to_owned(),
                _ if part.starts_with('{') => "1".to_owned(),
                _ => part.to_owned(),
            };
            route.path.split('/').map(fill).collect::<Vec<_>>().join("/")
        };
        let visit = |browser: &Browser, slug| {
            if route.is_post { browser.post(&path(slug), &[]) } else { browser.get(&path(slug)) }
        };
        if route.is_post {
            assert_eq!(administrator.post_without_token(&path("atelier"), &[]).status, 403, "{}", route.path);
        }
        if route.access == Access::Public {
            assert!(["/login", "/welcome/{token}"].contains(&route.path), "{} is public", route.path);
            continue;
        }
        assert!(visit(&anonymous, "atelier").header("location").unwrap().starts_with("/login"), "{}", route.path);
        let changes_nothing_shared =
            ["/account", "/logout", "/search"].iter().any(|start| route.path.starts_with(start));
        if route.is_post && !changes_nothing_shared {
            assert_eq!(visit(&reader, "atelier").status, 403, "{}", route.path);
        }
        if route.access == Access::Admin {
            assert_eq!(visit(&limited, "oficina").status, 403, "{}", route.path);
        } else if route.path.contains("{slug}") {
            assert_eq!(visit(&limited, "atelier").status, 404, "{}", route.path);
            if route.path.contains("{id}") {
                assert_eq!(visit(&limited, "oficina").status, 404, "{} with another company's id", route.path);
            }
        } else if !route.is_post {
            let shown =
                [path(""), format!("{}?company=atelier", path(""))].map(|path| limited.get(&path).text()).concat();
            assert!(
                !shown.contains(&sale.id) && !shown.contains("atelier Exemplo"),
                "{} shows another company",
                route.path
            );
        }
    }
    assert!(routes.len() > 15);
}

#[test]
fn the_first_link_makes_one_administrator_who_can_sign_out_and_in() {
    let world = World::new();
    let browser = with_first_administrator(&world);
    assert_eq!(people::first_link(&world.app).unwrap(), None);
    let account = browser.get("/account");
    assert!(account.header("content-security-policy").unwrap().starts_with("default-src 'none'"));
    browser.post("/logout", &[]);
    assert_eq!(browser.get("/account").status, 303);
    assert!(sign_in(&world, "outra frase qualquer", "").contains("is wrong"));
    assert_eq!(sign_in(&world, PASSWORD, ""), "in");
}

#[test]
fn the_first_link_expires() {
    let world = World::new();
    let link = welcome_path(&people::first_link(&world.app).unwrap().unwrap());
    world.clock.advance(31 * MINUTE);
    assert!(complaint(&Browser::anonymous(&world).get(&link).text()).contains("expired"));
}

#[test]
fn guessing_is_stopped_for_a_while() {
    let world = World::new();
    with_first_administrator(&world);
    (0..5).for_each(|_| assert!(sign_in(&world, "um palpite", "").contains("is wrong")));
    assert!(sign_in(&world, PASSWORD, "").contains("Too many attempts"));
    world.clock.advance(16 * MINUTE);
    assert_eq!(sign_in(&world, PASSWORD, ""), "in");
}

fn lock_out_strangers(world: &World) {
    for _ in 0..5 {
        sign_in(world, "um palpite", "");
    }
    assert!(sign_in(world, PASSWORD, "").contains("Too many attempts"));
}

#[test]
fn strangers_guesses_do_not_lock_the_owner_out_of_a_browser_used_before() {
    let world = World::new();
    with_first_administrator(&world);
    let browser = Browser::anonymous(&world);
    let attempt = |password| browser.post("/login", &[("email", ACTOR), ("current", password)]);
    assert_eq!(attempt(PASSWORD).status, 303);

    lock_out_strangers(&world);
    let change = [("current", PASSWORD), ("password", PASSWORD), ("repeat", PASSWORD)];
    assert_eq!(browser.post("/account/password", &change).status, 303);
    browser.post("/logout", &[]);
    assert_eq!(attempt(PASSWORD).status, 303);

    // Whoever sits at that browser has a limit too.
    browser.post("/logout", &[]);
    for _ in 0..5 {
        assert!(complaint(&attempt("um palpite").text()).contains("is wrong"));
    }
    assert!(complaint(&attempt(PASSWORD).text()).contains("Too many attempts"));
}

#[test]
fn a_browser_is_known_only_for_those_who_used_it_and_until_their_password_is_reset() {
    let world = World::new();
    let own = with_first_administrator(&world);
    let accept = |browser: &Browser, token: String| {
        assert_eq!(browser.post(&welcome_path(&token), &[("password", PASSWORD), ("repeat", PASSWORD)]).status, 303);
        browser.post("/logout", &[]);
    };
    let is_let_in =
        |browser: &Browser| browser.post("/login", &[("email", ACTOR), ("current", PASSWORD)]).status == 303;
    let invite = |email| people::add(&world.app, "cli", User::new(email, "Colega", Role::Reader)).unwrap();
    let colleagues = Browser::anonymous(&world);
    accept(&colleagues, invite("rui@example.com"));
    accept(&own, invite("eva@example.com"));
    lock_out_strangers(&world);
    assert!(!is_let_in(&colleagues));
    assert!(is_let_in(&own), "a browser that two people share is known for both");

    let new = Browser::anonymous(&world);
    world.clock.advance(HOUR);
    accept(&new, people::reset(&world.app, "cli", ACTOR).unwrap());
    lock_out_strangers(&world);
    assert!(!is_let_in(&own));
    assert!(is_let_in(&new));
}

#[test]
fn signing_in_leads_back_only_to_our_own_pages() {
    let world = World::new();
    with_first_administrator(&world);
    for (next, wanted) in
        [("/account", "/account"), ("//example.com", "/"), ("/%5Cexample.com", "/"), ("https://example.com", "/")]
    {
        let answer =
            Browser::anonymous(&world).post(&format!("/login?next={next}"), &[("email", ACTOR), ("current", PASSWORD)]);
        assert_eq!(answer.header("location"), Some(wanted));
    }
}

#[test]
fn a_one_time_code_is_needed_once_turned_on_and_works_once() {
    let world = World::new();
    let browser = with_first_administrator(&world);
    let secret =
        hidden_fields(&browser.page("/account/totp")).into_iter().find(|(name, _)| name == "secret").unwrap().1;
    let totp = sign_in_codes::totp(&hex::decode(&secret).unwrap()).unwrap();
    let code = || totp.generate(world.clock.now().as_second() as u64).to_string();
    assert_eq!(
        browser.post("/account/totp", &[("secret", &secret), ("code", &code()), ("current", PASSWORD)]).status,
        200
    );
    world.clock.advance(MINUTE);
    assert_eq!(sign_in(&world, PASSWORD, ""), "", "the second step is shown");
    assert_eq!(sign_in(&world, PASSWORD, &code()), "in");
    assert!(sign_in(&world, PASSWORD, &code()).contains("only once"));
}

#[test]
fn sessions_end_when_idle_revoked_or_reset() {
    let world = World::new();
    let administrator = Browser::administrator(&world);
    let colleague = |email| {
        (
            Browser::signed_in(&world, email, Role::Accountant, None),
            world.read(|db| users::by_email(db, email)).unwrap().id,
        )
    };
    for (email, action) in [("rui@example.com", "sessions"), ("eva@example.com", "reset")] {
        let (browser, id) = colleague(email);
        assert_eq!(browser.get("/account").status, 200);
        administrator.post(&format!("/settings/people/{id}/{action}"), &[("confirmed", "on")]);
        assert_eq!(browser.get("/account").status, 303);
    }
    assert!(administrator.page("/settings/audit").contains("Reset a password"));
    world.clock.advance(13 * HOUR);
    assert_eq!(administrator.get("/account").status, 303);
}

#[test]
fn the_last_administrator_cannot_step_down() {
    let world = World::new();
    let answer = Browser::administrator(&world)
        .post("/settings/people/1", &[("name", "Ana"), ("role", "reader"), ("reach", "all")]);
    assert!(complaint(&answer.text()).contains("at least one administrator"));
}

#[test]
fn saving_a_profile_does_not_undo_what_an_administrator_changed_meanwhile() {
    let world = World::new();
    let email = "rui@example.com";
    people::add(&world.app, "cli", User::new(email, "Rui", Role::Accountant)).unwrap();
    let stored = || world.app.store.read(|db| users::by_email(db, email)).unwrap().unwrap();
    let before = stored();
    people::update(&world.app, "cli", User { role: Role::Reader, disabled: true, ..stored() }).unwrap();
    people::set_profile(&world.app, &before, "Rui Exemplo", before.language).unwrap();
    let after = stored();
    assert_eq!((&*after.name, after.role, after.disabled), ("Rui Exemplo", Role::Reader, true));
}
