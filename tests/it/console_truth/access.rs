use faturista::actions::{people, sign_in_codes};
use faturista::store::access::users::{self, Role, User};

use crate::browser::{Browser, complaint};
use crate::form::Form;
use crate::world::{MINUTE, World};

const EVA: &str = "eva@example.com";
const PASSWORD: &str = "uma frase de exemplo";

fn choose_password(world: &World, token: &str) {
    people::accept(&world.app, token, User::new("", "", Role::Reader), PASSWORD).unwrap();
}

fn add_eva(world: &World) {
    let user = User { language: faturista::words::Language::En, ..User::new(EVA, "Eva", Role::Administrator) };
    choose_password(world, &people::add(&world.app, "cli", user).unwrap());
}

fn first_step(browser: &Browser, password: &str) -> Form {
    Form::open(browser, "/login", "email").with("email", EVA).with("current", password)
}

fn status_of_sign_in(world: &World, password: &str) -> u16 {
    let browser = Browser::anonymous(world);
    first_step(&browser, password).send(&browser).status
}

/// Returns the recovery codes.
fn turn_on_two_steps(world: &World) -> Vec<String> {
    let eva = Browser::anonymous(world);
    first_step(&eva, PASSWORD).send(&eva);
    let form = Form::open(&eva, "/account/totp", "secret");
    let totp = sign_in_codes::totp(&hex::decode(form.value("secret").unwrap()).unwrap()).unwrap();
    let code = totp.generate(world.clock.now().as_second() as u64).to_string();
    let [first, second] = form.with("code", &code).with("current", PASSWORD).double_click(&eva);
    assert_eq!(first.text(), second.text());
    let codes = first.text().split(r#"class="copy">"#).nth(1).unwrap().split('<').next().unwrap().to_owned();
    codes.lines().map(str::to_owned).collect()
}

#[test]
fn a_double_click_leaves_two_step_sign_in_on_and_each_recovery_code_works_once() {
    let world = World::new();
    add_eva(&world);
    let codes = turn_on_two_steps(&world);
    assert!(world.read(|db| users::by_email(db, EVA)).unwrap().has_totp);
    assert_eq!(codes.len(), 10);
    assert!(!world.holds_in_the_clear(&codes[0].replace('-', "")));

    let sign_in = |code: &str| {
        let browser = Browser::anonymous(&world);
        let page = first_step(&browser, PASSWORD).submit(&browser);
        assert!(!page.contains(PASSWORD) && browser.get("/account").status == 303);
        let second_step = Form::of(&page, "/login", r#"name="code""#).with("code", "000000");
        second_step.next(&browser, r#"name="code""#).with("code", code).send(&browser).status
    };
    assert_eq!(sign_in(&format!(" {} ", codes[0].to_uppercase())), 303);
    assert_eq!(sign_in(&codes[0]), 422);
    assert_eq!(sign_in(&codes[1].replace('-', " ")), 303);
}

#[test]
fn the_second_step_expires_and_the_first_does_not_clear_wrong_codes() {
    let world = World::new();
    add_eva(&world);
    let codes = turn_on_two_steps(&world);
    let browser = Browser::anonymous(&world);
    let second_step = || first_step(&browser, PASSWORD).next(&browser, r#"name="code""#);

    let slow = second_step().with("code", &codes[0]);
    world.clock.advance(6 * MINUTE);
    assert!(complaint(&slow.submit(&browser)).contains("took too long"));

    for _ in 0..5 {
        second_step().with("code", "000000").send(&browser);
    }
    assert!(complaint(&first_step(&browser, PASSWORD).submit(&browser)).contains("Too many attempts"));
}

#[test]
fn a_sign_in_or_a_reset_clears_the_failed_guesses_and_the_trail_keeps_them() {
    let world = World::new();
    add_eva(&world);
    let guess_wrong = |times| (0..times).for_each(|_| assert_eq!(status_of_sign_in(&world, "wrong"), 422));
    for _ in 0..2 {
        guess_wrong(4);
        assert_eq!(status_of_sign_in(&world, PASSWORD), 303);
    }
    guess_wrong(5);
    assert_eq!(status_of_sign_in(&world, PASSWORD), 422);
    choose_password(&world, &people::reset(&world.app, "cli", EVA).unwrap());
    assert_eq!(status_of_sign_in(&world, PASSWORD), 303);

    let stranger = Browser::anonymous(&world);
    first_step(&stranger, "wrong").with("email", "segredo de exemplo").send(&stranger);
    let trail = Browser::administrator(&world).page("/settings/audit?action=sign_in_failed");
    let rows = trail.split_once("<tbody>").unwrap().1;
    assert_eq!((rows.matches(EVA).count(), rows.matches("Unknown address").count()), (13, 1));
    assert!(!rows.contains("Signed in") && !world.holds_in_the_clear("segredo de exemplo"));
}

#[test]
fn an_administrator_cannot_reset_their_own_password() {
    let world = World::new();
    let ana = Browser::administrator(&world);
    assert!(complaint(&ana.post("/settings/people/1/reset", &[("confirmed", "on")]).text()).contains("My account"));
    assert_eq!(ana.get("/account").status, 200);
}

#[test]
fn unticking_the_last_company_leaves_none_and_all_is_a_choice() {
    let world = World::new();
    let company = world.company(&world.invoicexpress("oficina")).id;
    let ana = Browser::administrator(&world);
    let eva = Browser::signed_in(&world, EVA, Role::Accountant, Some(vec![company]));
    let form = || Form::open(&ana, "/settings/people/2", "role");

    form().without("companies").send(&ana);
    assert_eq!(eva.get("/companies/oficina").status, 404);
    let both = form().with("reach", "all").with("companies", &company.to_string());
    assert!(complaint(&both.submit(&ana)).contains("one or the other"));
    form().with("reach", "all").send(&ana);
    assert_eq!(eva.get("/companies/oficina").status, 200);

    let unchosen = Form::open(&ana, "/settings/people/new", "role").with("email", "rui@example.com");
    assert!(complaint(&unchosen.submit(&ana)).contains("#reach"));
}

#[test]
fn a_form_sent_after_the_session_ended_says_so_and_comes_back_to_its_page() {
    let world = World::new();
    world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    let form = Form::open(&ana, "/account", "language");
    world.app.store.write(users::end_every_session).unwrap();
    let answer = form.send(&ana);
    assert!(answer.header("location").unwrap().starts_with("/login?next=%2Faccount&"));
    super::assert_says(&ana.follow(answer), "warn", &["nothing was done"]);
}

#[test]
fn a_form_without_an_e_mail_blames_only_the_password() {
    let world = World::new();
    let ana = Browser::administrator(&world);
    let page = Form::open(&ana, "/account/totp", "secret").with("current", "wrong").send(&ana).text();
    assert!(complaint(&page).contains("The password is wrong."), "{}", complaint(&page));
}
