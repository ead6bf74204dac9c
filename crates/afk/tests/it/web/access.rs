//! Who gets in.

use std::os::unix::fs::PermissionsExt;

use afk_testkit::processes::wait_until;

use super::*;

/// Each route's method, a path for it, and the access that it says it needs.
fn routes(hub: &Hub) -> Vec<(String, String, Option<String>)> {
    let (document, mut routes) = (hub.api.get("/openapi.json"), Vec::new());
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let access = operation["security"][0]["key"][0].as_str().map(str::to_owned);
            routes.push((method.to_uppercase(), path.replace("{id}", "x"), access));
        }
    }
    assert!(routes.len() > 50);
    routes
}

fn upgrading(api: &Api) -> Api {
    let api =
        api.with("connection", "upgrade").with("upgrade", "websocket").with("sec-websocket-version", "13");
    api.with("sec-websocket-key", "AAAAAAAAAAAAAAAAAAAAAA==")
}

#[test]
fn every_route_refuses_a_caller_with_no_credentials_or_with_half() {
    let hub = hub();
    let (browser, stranger) = (hub.browser(), hub.api.without("authorization"));
    let strangers = [
        stranger.with("authorization", "Bearer afk_wrong"),
        stranger.with("authorization", &format!("Bearer {}", hub.url.split('=').next_back().unwrap())),
        browser.without("cookie"),
        browser.without("afk-page-key"),
        upgrading(&browser.without("afk-page-key")),
        stranger,
    ];
    for (method, path, access) in routes(&hub) {
        assert_eq!(access.is_none(), path == "/sign-in");
        for stranger in &strangers {
            let body = if access.is_none() { json!({"code": ""}) } else { Value::Null };
            assert_eq!(
                stranger.send(&method, &path, body).has(401)["code"],
                "unauthorised",
                "{method} {path}"
            );
        }
    }
    assert_eq!(browser.get("/me")["kind"], "device");
}

#[test]
fn a_key_reaches_no_route_above_its_access() {
    let hub = hub();
    for (level, above) in [("read", &["write", "admin"][..]), ("write", &["admin"])] {
        let made = hub.api.post("/keys", json!({"name": level, "access": level}));
        let key = hub.api.with("authorization", &format!("Bearer {}", made["token"].as_str().unwrap()));
        for (method, path, access) in routes(&hub) {
            let access = access.unwrap_or_default();
            let only_looks =
                method == "GET" || ["/sign-in", "/sign-out", "/retention/preview"].contains(&path.as_str());
            assert!(only_looks || access != "read", "{method} {path} changes something");
            if above.contains(&access.as_str()) {
                key.send(&method, &path, Value::Null).has(403);
            }
        }
        key.get("/sessions");
    }
    assert_lacks(&hub.api.get("/keys").to_string(), "afk_");
}

#[test]
fn a_foreign_host_or_origin_is_refused_on_loopback_too() {
    let hub = hub();
    let foreign = [("host", "afk.example.org"), ("origin", "http://127.0.0.1:1"), ("origin", "null")];
    for (name, value) in foreign {
        let api = hub.api.with(name, value);
        api.fetch("GET", "/", Vec::new()).has(403);
        api.send("POST", "/pairings", Value::Null).has(403);
        upgrading(&api).send("GET", "/events", Value::Null).has(403);
    }
    let page =
        hub.api.without("authorization").with("origin", &hub.api.origin).fetch("GET", "/inbox", Vec::new());
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"), "{policy}");
    assert_has(&page.text, "<html");
}

#[test]
fn a_pairing_code_works_once_and_a_revoked_device_is_cut_off() {
    let mut hub = Hub::start(&world(), &["--public-url", "https://afk.example.org"]);
    let pairing = hub.api.post("/pairings", Value::Null);
    let code = pairing["code"].as_str().unwrap();
    assert_eq!(pairing["url"], format!("https://afk.example.org/#code={}", code.replace('-', "")));
    let tunnel = hub.api.with("host", "afk.example.org").with("origin", "https://afk.example.org");
    let phone = tunnel.with("user-agent", "iPhone Safari").sign_in(&code.to_uppercase()).unwrap();
    assert!(tunnel.sign_in(code).is_none());

    let old_token = hub.url.split('=').next_back().unwrap().to_owned();
    hub.stop(Signal::KILL);
    hub.start_again();
    assert!(hub.api.sign_in(&old_token).is_none());
    let mut hints = phone.follow("/events");
    assert_eq!(hints.next().unwrap()["type"], "reset");
    let device = &phone.get("/devices")["items"][0];
    assert_eq!((&device["name"], &device["isCurrent"]), (&json!("Safari on iPhone"), &json!(true)));

    hub.api.send("DELETE", &format!("/devices/{}", device["id"].as_str().unwrap()), Value::Null).has(204);
    assert!(hints.all(|hint| hint["type"] != "ping"));
    phone.send("GET", "/me", Value::Null).has(401);
}

#[test]
fn open_fills_the_page_in_and_creates_nothing() {
    let mut world = world();
    for (name, script) in
        [("xdg-open", "echo \"$1 $OPENAI_API_KEY\" >> ~/opened"), ("xdg-mime", "cat ~/handler")]
    {
        for name in [name, if name == "xdg-open" { "open" } else { "osascript" }] {
            world.write(&format!("../bin/{name}"), format!("#!/bin/sh\n{script}\n"));
            std::fs::set_permissions(world.path(&format!("../bin/{name}")), PermissionsExt::from_mode(0o755))
                .unwrap();
        }
    }
    world.set("PATH", format!("{}:{}", world.path("../bin").display(), world.env["PATH"].display()));
    let hub = Hub::start(&world, &[]);
    let opened = |count: usize| {
        wait_until("a link is opened", || {
            world.exists("../opened") && world.read("../opened").lines().count() == count
        });
        world.read("../opened").lines().last().unwrap().trim().to_owned()
    };

    world.afk(&["open", "--pwa"]).exits(1).says("not installed as an app");
    world.afk(&["open", "--project", "missing"]).exits(2).says("missing");
    world.afk(&["open", "--project", ".", "Fix a&b #1"]).exits(0);
    let link = opened(1);
    let (page, code) = link.split_once("#code=").unwrap();
    assert!(page.starts_with(&format!("{}/new?project=%2F", hub.api.origin)), "{page}");
    assert!(page.ends_with("project&task=Fix+a%26b+%231") && code.len() == 12, "{link}");
    hub.browser().post("/sign-in", json!({"code": code}));
    assert!(hub.api.sign_in(code).is_none(), "a browser that is signed in uses the code up too");
    assert_eq!(items(&hub.api.get("/devices")["items"]).len(), 1);

    world.write("../handler", "afk.desktop\n");
    world.afk(&["open", "--pwa", "Go"]).exits(0);
    assert!(opened(2).starts_with("web+afk://new?project="));
    for list in ["/sessions", "/runs", "/projects"] {
        assert_eq!(hub.api.get(list)["items"], json!([]));
    }
    world.afk(&["web"]).exits(0).says("already running").says(&hub.api.origin);
    world.afk(&["web", "--public-url", "https://afk.example.org"]).exits(2).says("cannot apply");
}

#[test]
fn the_consoles_client_is_generated_from_todays_document() {
    const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../afk-console/web/openapi.json");
    let served = format!("{:#}\n", hub().api.get("/openapi.json"));
    if std::env::var_os("AFK_TEST_UPDATE").is_some() {
        std::fs::write(PATH, &served).unwrap();
    }
    let is_current = std::fs::read_to_string(PATH).unwrap() == served;
    assert!(is_current, "the API has changed; run this test again with AFK_TEST_UPDATE=1");
}
