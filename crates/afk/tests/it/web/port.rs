//! The console's port, which no agent may have.

use std::io::{ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::Sender;

use afk_testkit::Running;
use afk_testkit::processes::{Process, free_port, signal, wait_until, wait_until_gone};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

use super::*;

fn port_of(hub: &Hub) -> u16 {
    hub.api.origin.rsplit(':').next().unwrap().parse().unwrap()
}

/// An agent in another process, which works until the sender is dropped.
fn agent_at_work(world: &World) -> (Running, Sender<String>) {
    let ((step, words), requests) = (Step::dictated(), world.model.requests().len());
    world.model.script([step]);
    let chat = world.start(&["chat", "Go"]);
    world.model.wait_for_requests(requests + 1);
    words.send("Done.".to_owned()).unwrap();
    (chat, words)
}

fn porter(parent: &mut Running) -> Option<Process> {
    parent.descendants().into_iter().find(|process| process.command.ends_with("__porter"))
}

/// Returns once all its threads have stopped, and none in the middle of its turn at the porter.
fn suspend(world: &World, running: &mut Running) {
    let turn = std::fs::File::open(world.path("../.local/share/afk-dev/port")).unwrap();
    turn.lock().unwrap();
    signal(running.child().id(), Signal::STOP);
    waitid(WaitId::Pid(Pid::from_child(running.child())), WaitIdOptions::STOPPED).unwrap();
}

fn is_free(port: u16) -> bool {
    ["127.0.0.1", "0.0.0.0", "::1", "::"].into_iter().any(|host| TcpListener::bind((host, port)).is_ok())
}

#[test]
fn the_port_stays_taken_until_the_last_agent_has_ended() {
    let world = world();
    let (chat, words) = agent_at_work(&world);
    let mut hub = Hub::start(&world, &[]);
    let (port, browser, porter) = (port_of(&hub), hub.browser(), porter(hub.server()).unwrap());

    for stop in [Signal::KILL, Signal::INT] {
        hub.stop(stop);
        assert!(!is_free(port));
        let heard = TcpStream::connect(("127.0.0.1", port)).unwrap().read(&mut [0]);
        assert!(matches!(heard.map_err(|error| error.kind()), Ok(0) | Err(ErrorKind::ConnectionReset)));
        hub.start_again();
        browser.get("/me");
    }
    hub.stop(Signal::INT);
    drop(words);
    chat.finish().exits(0);
    wait_until_gone(&[porter]);
    wait_until("the port is free", || is_free(port));
}

#[test]
fn an_agent_that_starts_while_the_console_is_stopped_cannot_listen_on_its_port() {
    let mut world = world();
    world.use_program("node");
    let mut hub = Hub::start(&world, &[]);
    let porter = porter(hub.server()).unwrap();
    hub.stop(Signal::INT);
    wait_until_gone(&[porter]);

    let listen = |port| format!("node -e 'net.createServer().listen({port}, \"127.0.0.1\", process.exit)'");
    let told = results(&world, &[], [port_of(&hub), free_port()].map(|port| Step::bash(&listen(port))));
    assert_has(&told[0], "EADDRINUSE");
    assert_lacks(&told[1], "Error");
}

#[test]
fn the_port_outlasts_a_porter_that_is_killed_with_its_hub() {
    let mut hub = hub();
    let world = hub.world.clone();
    let (mut chat, _words) = agent_at_work(&world);
    let first = porter(hub.server()).unwrap();
    suspend(&world, &mut chat);
    // Else it could replace the porter in the moment between the two kills.
    suspend(&world, hub.server());
    signal(first.id, Signal::KILL);
    hub.stop(Signal::KILL);
    wait_until_gone(&[first]);
    assert!(!is_free(port_of(&hub)));

    signal(chat.child().id(), Signal::CONT);
    wait_until("another porter has started", || porter(&mut chat).is_some());
    suspend(&world, &mut chat);
    hub.start_again();
    hub.api.get("/me");
    chat.signal(Signal::KILL);
}

#[test]
fn the_console_can_move_while_an_agent_works_and_another_port_signs_browsers_out() {
    let mut hub = hub();
    let (world, port, mut browser) = (hub.world.clone(), port_of(&hub), hub.browser());
    let _agent = agent_at_work(&world);
    hub.stop(Signal::INT);

    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    world.afk(&["web", "--port", &taken.local_addr().unwrap().port().to_string()]).exits(1).says("--port");
    assert!(!is_free(port));
    let mut hub = Hub::start_on(&world, port, &["--host", "0.0.0.0"]);
    browser.get("/me");
    hub.stop(Signal::INT);

    let mut hub = Hub::start(&world, &[]);
    wait_until("the old port is free", || is_free(port));
    assert_eq!(hub.api.get("/devices")["items"], json!([]));
    browser.origin.clone_from(&hub.api.origin);
    browser.send("GET", "/me", Value::Null).has(401);
    hub.stop(Signal::INT).says("must sign in again");
}

#[test]
fn a_hub_keeps_its_callers_when_the_porter_is_replaced() {
    let mut hub = hub();
    let (mut chat, _words) = agent_at_work(&hub.world);
    let first = porter(hub.server()).unwrap();
    suspend(&hub.world.clone(), hub.server());
    signal(first.id, Signal::KILL);
    wait_until("another porter has started", || porter(&mut chat).is_some());
    signal(hub.server().child().id(), Signal::CONT);

    let address = ("127.0.0.1", port_of(&hub));
    let is_answered = || {
        let mut line = TcpStream::connect(address).unwrap();
        line.write_all(b"GET / HTTP/1.1\r\n\r\n").and_then(|()| line.read_exact(&mut [0])).is_ok()
    };
    wait_until("every caller is answered", || (0..50).all(|_| is_answered()));
}

#[test]
fn listening_on_fewer_addresses_signs_browsers_out_and_a_move_that_fails_is_taken_back() {
    let (world, port) = (world(), free_port());
    let mut hub = Hub::start_on(&world, port, &["--host", "0.0.0.0"]);
    let browser = hub.browser();
    hub.stop(Signal::INT);
    let mut hub = Hub::start_on(&world, port, &[]);
    browser.send("GET", "/me", Value::Null).has(401);

    let (mut chat, _words) = agent_at_work(&world);
    hub.stop(Signal::INT);
    suspend(&world, &mut chat);
    world.afk(&["web", "--host", "0.0.0.0", "--port", &port.to_string()]).exits(1).says("suspended");
    signal(chat.child().id(), Signal::CONT);
    wait_until("another porter has started", || porter(&mut chat).is_some());
    assert!(TcpStream::connect(("127.0.0.2", port)).is_err());
    hub.start_again();
}
