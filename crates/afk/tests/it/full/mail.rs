//! Mail, as mailpit receives it.

use afk_testkit::Hub;
use afk_testkit::processes::{Server, free_port, wait_until};

use crate::e2e::installed;
use crate::web::{ask, prefer, talked};
use crate::*;

#[test]
fn mail_arrives_with_a_link_to_the_card() {
    let (hub, smtp, web) =
        (Hub::start(&world(), &["--public-url", "https://afk.example.org"]), free_port(), free_port());
    let email = |host: &str| {
        json!({
            "to": "you@example.com", "from": "afk <afk@example.com>", "host": host, "port": smtp,
            "security": "none", "username": "you", "password": "hunter2",
        })
    };
    let elsewhere = email("mail.example.com");
    let preferences = json!({"delaySeconds": 0, "whenNeeded": true, "whenRunEnds": true, "email": elsewhere});
    hub.api.send("PUT", "/settings/notices", preferences).has(400);
    prefer(&hub, 0, email("127.0.0.1"));
    let test = || hub.api.send("POST", "/notices/test", json!({"channel": "email"}));
    assert_has(test().has(422)["error"].as_str().unwrap(), "127.0.0.1");

    let mut mailpit = hub.world.command(installed("mailpit/bin/mailpit"));
    mailpit.args(["--smtp", &format!("127.0.0.1:{smtp}"), "--listen", &format!("127.0.0.1:{web}")]);
    mailpit.args(["--smtp-auth-allow-insecure", "--smtp-disable-rdns", "--disable-version-check", "--quiet"]);
    let _mailpit = Server(mailpit.env("MP_SMTP_AUTH", "you:hunter2").spawn().unwrap());
    wait_until("mailpit listens", || {
        [smtp, web].iter().all(|port| std::net::TcpStream::connect(("127.0.0.1", *port)).is_ok())
    });
    test().has(204);

    let session = talked(&hub, "Ärger\r\nBcc: other@example.com", [ask("Which one?")]);
    let mut mailbox = hub.api.without("authorization");
    mailbox.origin = format!("http://127.0.0.1:{web}");
    mailbox.until("/messages", |all| all["total"] == 2);
    let mail = mailbox.get("/message/latest");
    assert_eq!(
        [&mail["Subject"], &mail["To"][0]["Address"]],
        ["A question in project: Ärger …", "you@example.com"]
    );
    assert_eq!(mail["Bcc"], json!([]));
    assert_has(
        mail["Text"].as_str().unwrap(),
        &format!("Which one?\r\n\r\nhttps://afk.example.org{session}"),
    );
}
