//! `afk web` in a world, and a script's view of its API.

use std::io::{BufRead, BufReader};
use std::time::Duration;

use rustix::process::Signal;
use serde_json::{Value, json};
use ureq::http::{HeaderMap, Request};
use ureq::{Agent, Body};

use crate::processes::wait_until;
use crate::{Running, World};

pub struct Hub {
    pub world: World,
    /// With an admin key.
    pub api: Api,
    /// As it was printed, with the token.
    pub url: String,
    flags: Vec<String>,
    server: Option<Running>,
}

impl Hub {
    /// On a free port.
    pub fn start(world: &World, flags: &[&str]) -> Self {
        Self::start_on(world, 0, flags)
    }

    pub fn start_on(world: &World, port: u16, flags: &[&str]) -> Self {
        let key = world.afk(&["web", "--new-key", "tests", "--access", "admin"]).exits(0).stdout;
        let agent =
            Agent::config_builder().http_status_as_error(false).proxy(None).allow_non_standard_methods(true);
        let agent = agent.timeout_global(Some(Duration::from_mins(2))).build().into();
        let api = Api { origin: format!("http://127.0.0.1:{port}"), headers: Vec::new(), agent };
        let mut hub = Self {
            world: world.clone(),
            api: api.with("authorization", &format!("Bearer {}", key.trim())),
            url: String::new(),
            flags: flags.iter().map(|flag| (*flag).to_owned()).collect(),
            server: None,
        };
        hub.start_again();
        hub
    }

    /// On the same port.
    pub fn start_again(&mut self) {
        let port = self.api.origin.rsplit_once(':').map_or("0", |(_, port)| port);
        let flags = self.flags.iter().map(String::as_str);
        let mut server =
            self.world.start(&["web", "--json", "--port", port].into_iter().chain(flags).collect::<Vec<_>>());
        let mut line = String::new();
        BufReader::new(server.child().stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let printed: Value = serde_json::from_str(&line).unwrap_or_default();
        self.url = printed["url"].as_str().unwrap_or_else(|| panic!("afk web printed {line:?}")).to_owned();
        self.api.origin = self.url.split("/#").next().unwrap().to_owned();
        self.server = Some(server);
    }

    pub fn server(&mut self) -> &mut Running {
        self.server.as_mut().unwrap()
    }

    pub fn stop(&mut self, signal: Signal) -> crate::Finished {
        self.server.take().unwrap().signal(signal)
    }

    /// A browser that has signed in with the printed token.
    pub fn browser(&self) -> Api {
        self.api.sign_in(self.url.split("#code=").last().unwrap()).unwrap()
    }
}

#[derive(Clone)]
pub struct Api {
    pub origin: String,
    headers: Vec<(String, String)>,
    agent: Agent,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Answer {
    /// The body, which is null if there is none.
    #[track_caller]
    pub fn has(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        serde_json::from_str(&self.text).unwrap_or_default()
    }
}

impl Api {
    /// The same, with one header added or replaced.
    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut other = self.without(name);
        other.headers.push((name.to_owned(), value.to_owned()));
        other
    }

    pub fn without(&self, name: &str) -> Self {
        let headers = self.headers.iter().filter(|(other, _)| other != name).cloned().collect();
        Self { headers, ..self.clone() }
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.iter().find(|(other, _)| other == name).map_or("", |(_, value)| value)
    }

    /// `None` if the code is refused.
    pub fn sign_in(&self, code: &str) -> Option<Self> {
        let stranger = self.without("authorization");
        let answer = stranger.send("POST", "/sign-in", json!({"code": code}));
        let cookie =
            answer.headers.get("set-cookie")?.to_str().unwrap().split(';').next().unwrap().to_owned();
        Some(
            stranger
                .with("cookie", &cookie)
                .with("afk-page-key", answer.has(200)["pageKey"].as_str().unwrap()),
        )
    }

    fn open(&self, method: &str, url: &str, body: Vec<u8>) -> ureq::http::Response<Body> {
        let request = Request::builder().method(method).uri(format!("{}{url}", self.origin));
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        self.agent.run(request.header("content-type", "application/json").body(body).unwrap()).unwrap()
    }

    /// `url` is any path of the hub's.
    pub fn fetch(&self, method: &str, url: &str, body: Vec<u8>) -> Answer {
        let (head, body) = self.open(method, url, body).into_parts();
        let text = String::from_utf8_lossy(&body.into_with_config().read_to_vec().unwrap()).into_owned();
        Answer { status: head.status.as_u16(), headers: head.headers, text }
    }

    /// `path` is below `/api/v1`. A null body is none.
    pub fn send(&self, method: &str, path: &str, body: Value) -> Answer {
        let bytes = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
        self.fetch(method, &format!("/api/v1{path}"), bytes)
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.send("GET", path, Value::Null).has(200)
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Value {
        self.send("POST", path, body).has(200)
    }

    /// The frames of a stream, until it ends or breaks.
    pub fn follow(&self, path: &str) -> impl Iterator<Item = Value> + Send + use<> {
        self.follow_unparsed(path).filter_map(|frame| serde_json::from_str(&frame).ok())
    }

    pub fn follow_unparsed(&self, path: &str) -> impl Iterator<Item = String> + Send + use<> {
        let response = self.open("GET", &format!("/api/v1{path}"), Vec::new());
        assert_eq!(response.status(), 200);
        let lines = BufReader::new(response.into_body().into_reader()).lines().map_while(Result::ok);
        lines.filter_map(|line| Some(line.strip_prefix("data: ")?.to_owned()))
    }

    /// Starts a session in the world's repository, and returns its path in the API.
    #[track_caller]
    pub fn talk(&self, text: &str) -> String {
        let session = self.post("/sessions", json!({"path": ".", "message": {"text": text}}));
        format!("/sessions/{}", session["id"].as_str().unwrap())
    }

    /// Starts a run, and returns its path in the API.
    #[track_caller]
    pub fn ship(&self, run: Value) -> String {
        format!("/runs/{}", self.post("/runs", run)["runId"].as_str().unwrap())
    }

    /// Types a line into a session, and returns the response.
    #[track_caller]
    pub fn submit(&self, session: &str, text: &str) -> Value {
        self.post(&format!("{session}/actions"), json!({"type": "submit", "message": {"text": text}}))
    }

    /// Waits until the session or run at `path` is as wanted, and returns it.
    #[track_caller]
    pub fn until(&self, path: &str, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let mut now = Value::Null;
        wait_until(&format!("{path} is as wanted"), || {
            now = self.get(path);
            is_wanted(&now)
        });
        now
    }

    #[track_caller]
    pub fn reaches(&self, path: &str, state: &str) -> Value {
        self.until(path, |now| now["state"] == state)
    }
}
