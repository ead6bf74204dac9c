// What a person does in a session, as the hub takes it.

import { api, once } from "../api/client";
import type { Action } from "../api/types";
import type { HubResponse, SessionCommand, Slash } from "../content/protocol";

export function postAction(id: string, action: Action): Promise<HubResponse> {
  return once((headers) => api.POST("/sessions/{id}/actions", { params: { path: { id } }, body: action, headers }));
}

export function slash(command: Slash, words = ""): Action {
  return { type: "slash", command, arguments: words };
}

export function send(command: SessionCommand): Action {
  return { type: "send", command };
}
