//! A model server on loopback that plays a script, in whichever wire format it is asked.

mod dialects;
mod http;
mod request;

use std::collections::VecDeque;
use std::io::{self, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use dialects::Reply;
pub use request::Request;

use crate::processes::wait_until;

/// What the model does with one request.
#[derive(Clone)]
pub enum Step {
    Say(String),
    /// Calls tools by name, all in one reply.
    Call(Vec<(String, Value)>),
    /// Calls whichever tool looks like a shell, so that any agent program can be driven.
    Shell(String),
    /// Streams exactly this text.
    Raw(String),
    /// Streams this text, then keeps the connection open and says no more.
    Stall(String),
    /// Streams each piece of text as it is sent, in Chat Completions, until the sender is dropped.
    Dictated(Arc<Mutex<Receiver<String>>>),
    /// Streams the text a word at a time, in Chat Completions, with this pause before each.
    Paced(String, Duration),
    /// Streams the start of a reply, then drops the connection.
    Cut,
    /// Sends nothing, not even headers.
    Silence,
    Fail {
        status: u16,
        retry_after: Option<u64>,
        message: String,
    },
    /// Does something in the test's world, then takes the next step for the same request.
    Meanwhile(Arc<dyn Fn() + Send + Sync>),
}

impl Step {
    pub fn say(text: &str) -> Self {
        Self::Say(text.to_owned())
    }

    pub fn call(name: &str, arguments: Value) -> Self {
        Self::Call(vec![(name.to_owned(), arguments)])
    }

    pub fn bash(command: &str) -> Self {
        Self::Shell(command.to_owned())
    }

    pub fn read(path: &str) -> Self {
        Self::call("read_file", json!({"path": path}))
    }

    pub fn write(path: &str, content: &str) -> Self {
        Self::call("write_file", json!({"path": path, "content": content}))
    }

    pub fn edit(path: &str, old: &str, new: &str) -> Self {
        Self::call("edit_file", json!({"path": path, "old_string": old, "new_string": new}))
    }

    pub fn fail(status: u16, retry_after: Option<u64>, message: &str) -> Self {
        Self::Fail { status, retry_after, message: message.to_owned() }
    }

    pub fn dictated() -> (Self, Sender<String>) {
        let (sender, pieces) = channel();
        (Self::Dictated(Arc::new(pieces.into())), sender)
    }

    pub fn meanwhile(action: impl Fn() + Send + Sync + 'static) -> Self {
        Self::Meanwhile(Arc::new(action))
    }
}

#[derive(Default)]
struct State {
    script: VecDeque<Step>,
    cued: Vec<(String, Vec<Step>)>,
    asides: VecDeque<Step>,
    /// Each request gets the step that its history has reached, however often it is sent.
    follows_history: bool,
    requests: Vec<Arc<Request>>,
    is_stopped: bool,
}

pub struct ScriptedModel {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

impl ScriptedModel {
    /// Starts with an empty script, on a free port.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let model = Self { address: listener.local_addr().unwrap(), state: Arc::default() };
        let state = model.state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !state.lock().unwrap().is_stopped) {
                let state = state.clone();
                thread::spawn(move || serve(&stream, &state));
            }
        });
        model
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Adds steps, to be taken one for each request that offers tools.
    pub fn script(&self, steps: impl IntoIterator<Item = Step>) {
        self.state.lock().unwrap().script.extend(steps);
    }

    /// Like [`ScriptedModel::script`], for a client that is killed and sends a request again.
    pub fn script_by_history(&self, steps: impl IntoIterator<Item = Step>) {
        let mut state = self.state.lock().unwrap();
        (state.script, state.follows_history) = (steps.into_iter().collect(), true);
    }

    /// For several conversations at once. After the last message that holds a `cue`, each reply is its next step.
    pub fn script_on(&self, cue: &str, steps: impl IntoIterator<Item = Step>) {
        self.state.lock().unwrap().cued.insert(0, (cue.to_owned(), steps.into_iter().collect()));
    }

    /// Adds steps for the requests that offer no tools, such as one for a summary. With none left, those get "ok".
    pub fn script_asides(&self, steps: impl IntoIterator<Item = Step>) {
        self.state.lock().unwrap().asides.extend(steps);
    }

    pub fn steps_left(&self) -> usize {
        self.state.lock().unwrap().script.len()
    }

    pub fn requests(&self) -> Vec<Arc<Request>> {
        self.state.lock().unwrap().requests.clone()
    }

    pub fn last_request(&self) -> Arc<Request> {
        self.requests().pop().expect("the model got no request")
    }

    pub fn wait_for_requests(&self, count: usize) {
        wait_until(&format!("the model has {count} requests"), || self.requests().len() >= count);
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        if let Ok(mut state) = self.state.lock() {
            state.is_stopped = true;
        }
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(mut stream: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut reader = BufReader::new(stream);
    while let Some(mut request) = http::read(&mut reader)? {
        let body: Value = serde_json::from_slice(&request.bytes).unwrap_or_default();
        request.is_turn =
            request::takes_scripts(&body) || body["tools"].as_array().is_some_and(|tools| !tools.is_empty());
        let step = match request::broken_pairing(&body) {
            Some(problem) => Step::fail(400, None, &problem),
            None if request.is_turn => next_step(state, &body),
            None => state.lock().unwrap().asides.pop_front().unwrap_or_else(|| Step::say("ok")),
        };
        let response = respond(&step, &request, &body, state.lock().unwrap().requests.len());
        // Freeing a long history takes time, which must not count against the client.
        drop(body);
        request.answered = Instant::now();
        state.lock().unwrap().requests.push(Arc::new(request));

        stream.write_all(&response)?;
        match step {
            Step::Cut => break,
            Step::Dictated(pieces) => dictate(stream, pieces.lock().unwrap().iter())?,
            Step::Paced(text, pause) => {
                dictate(
                    stream,
                    text.split_inclusive(' ').map(str::to_owned).inspect(|_| thread::sleep(pause)),
                )?;
            }
            Step::Stall(_) | Step::Silence => return io::copy(&mut reader, &mut io::sink()).map(drop),
            _ => {}
        }
    }
    Ok(())
}

fn dictate(mut stream: &TcpStream, pieces: impl Iterator<Item = String>) -> io::Result<()> {
    let event = |choice: String| http::chunk(&format!("data: {{\"choices\":[{choice}]}}\n\n"));
    for piece in pieces {
        stream.write_all(event(format!(r#"{{"delta":{{"content":{}}}}}"#, Value::from(piece))).as_bytes())?;
    }
    stream.write_all(
        (event(json!({"delta": {}, "finish_reason": "stop"}).to_string()) + &http::chunk("")).as_bytes(),
    )
}

fn next_step(state: &Mutex<State>, body: &Value) -> Step {
    loop {
        let mut state = state.lock().unwrap();
        let step = match state.follows_history {
            _ if !state.cued.is_empty() => request::cued_step(body, &state.cued).cloned(),
            true => state.script.get(request::replies_in(body)).cloned(),
            false => state.script.pop_front(),
        };
        drop(state);
        match step {
            Some(Step::Meanwhile(action)) => action(),
            Some(step) => return step,
            None => return Step::fail(400, None, "the script has ended"),
        }
    }
}

fn respond(step: &Step, request: &Request, body: &Value, number: usize) -> Vec<u8> {
    let events = |reply: Reply<'_>| dialects::events(&request.path, &reply, number);
    let whole = |events: Option<Vec<String>>| match events {
        Some(events) => http::stream(&events, true),
        None => http::error(404, None, "no such route"),
    };
    match step {
        Step::Say(text) => whole(events(Reply::Text(text))),
        Step::Shell(command) if request::takes_scripts(body) => {
            whole(events(Reply::Calls(&[request::script_call("exec_command", &json!({"cmd": command}))])))
        }
        Step::Call(calls) if request::takes_scripts(body) => {
            let script = |(name, arguments): &(String, Value)| {
                request::script_call(&format!("mcp__afk__{name}"), arguments)
            };
            whole(events(Reply::Calls(&calls.iter().map(script).collect::<Vec<_>>())))
        }
        Step::Call(calls) => {
            let named =
                |(name, arguments): &(String, Value)| (request::name_offered(body, name), arguments.clone());
            whole(events(Reply::Calls(&calls.iter().map(named).collect::<Vec<_>>())))
        }
        Step::Shell(command) => match request::shell_call(body, command) {
            Some(call) => whole(events(Reply::Calls(&[call]))),
            None => http::error(400, None, "no shell tool was offered"),
        },
        Step::Raw(text) => http::stream(std::slice::from_ref(text), true),
        Step::Stall(text) => http::stream(std::slice::from_ref(text), false),
        Step::Dictated(_) | Step::Paced(..) => http::stream(&[], false),
        Step::Cut => http::stream(&events(Reply::Text("This reply is cut")).unwrap_or_default()[..3], false),
        Step::Fail { status, retry_after, message } => http::error(*status, *retry_after, message),
        Step::Silence | Step::Meanwhile(_) => Vec::new(),
    }
}
