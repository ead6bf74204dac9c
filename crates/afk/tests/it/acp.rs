//! An ACP agent of the test's own, which does the least that the protocol allows, or worse.

use crate::*;

const AGENT: &str = r#"
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const update = (update) => send({ method: 'session/update', params: { sessionId: 'one', update } });
const fault = process.argv[2];
console.log('a banner that is no JSON');
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params, error } = JSON.parse(line);
  if (method === 'initialize') send({ id, result: { protocolVersion: 1, agentCapabilities: {} } });
  if (method === 'session/new') send({ id, result: { sessionId: 'one' } });
  if (error) send({ id: globalThis.turn, result: { stopReason: 'end_turn' } });
  if (method !== 'session/prompt' || fault === 'silent') return;
  if (fault === 'exit') { console.error('out of cheese'); process.exit(0); }
  update({ sessionUpdate: 'tool_call', toolCallId: 'a', title: 'Write', kind: 'edit', status: 'in_progress' });
  require('node:fs').writeFileSync('code.txt', 'fixed\n');
  update({ sessionUpdate: 'tool_call_update', toolCallId: 'a', status: 'completed' });
  update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: params.prompt[0].text.slice(-400) } });
  globalThis.turn = id;
  send({ id: 'wait', method: 'terminal/create', params: {} });
});
setInterval(() => {}, 1000);
"#;

fn world_with(fault: &str) -> World {
    let mut world = world();
    world.use_program("node");
    world.write("../agents/own.js", AGENT);
    configure(
        &world,
        "runtimes.own.command",
        &format!("node {} {fault}", world.path("../agents/own.js").display()),
    );
    configure(&world, "limits.modelSilence", "1s");
    world
}

#[test]
fn any_acp_agent_is_driven_told_what_it_missed_and_ended_though_it_never_exits() {
    let world = world_with("none");
    world
        .afk(&["chat", "--runtime", "own", "Mind the heron"])
        .exits(0)
        .says("neither ask you a question nor judge");
    world.afk(&["chat", "--continue", "And now?"]).exits(0).says("the heron").says("And now?");
    let run = world.afk(&["sessions", "--json"]).exits(0).stdout;
    assert_has(&run, "Mind the heron");

    world.git(&["checkout", "code.txt"]);
    assert_eq!(ship(&world, &["--runtime", "own"]).exits(0).json()["runtime"], "own");
}

#[test]
fn a_program_that_exits_with_0_or_goes_silent_has_failed() {
    world_with("exit")
        .afk(&["chat", "--runtime", "own", "Go"])
        .exits(1)
        .says("ended unasked")
        .says("out of cheese");
    world_with("silent").afk(&["chat", "--runtime", "own", "Go"]).exits(1).says("no sign of life");
}

#[test]
fn a_runtime_that_is_unknown_missing_or_unfit_is_refused_before_any_work() {
    let world = world();
    world.afk(&["chat", "--runtime", "clod", "Go"]).exits(2).says("runtimes.clod.command");
    configure(&world, "runtimes.claude.command", "no-such-program");
    ship(&world, &["--runtime", "claude"]).exits(2).says("Claude Code is not installed");
    configure(&world, "runtimes.claude.command", "true");
    ship(&world, &["--runtime", "claude", "--model", "openai/scripted"]).exits(2).says("cannot drive");

    world.write("afk-dev.config.json", r#"{"runtime": {"name": "mine", "command": "./run.sh"}}"#);
    world.afk(&["chat", "Go"]).exits(2).says("not trusted: runtime.command");
}
