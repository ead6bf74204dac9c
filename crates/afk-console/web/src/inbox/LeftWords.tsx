// Looks after what was typed on the Inbox's cards, also once they have left it.

import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { keepForRun, moveToComposer, runTopic, sessionTopic, useLeftWords } from "../session/replies";
import { linkTo, type Work } from "../work/work";

export function LeftWords({ waiting }: { waiting: readonly Work[] }): ReactNode {
  const [seen, setSeen] = useState(waiting);
  const arrived = waiting.filter((work) => !seen.some(({ id }) => id === work.id));
  if (arrived.length > 0) setSeen([...seen, ...arrived]);
  return seen.map((work) => (
    <Watch key={work.id} work={work} topic={topicOf(waiting.find(({ id }) => id === work.id))} />
  ));
}

function Watch({ work, topic }: { work: Work; topic: string | null }): ReactNode {
  const navigate = useNavigate();
  const open = { label: "Open the session", run: () => navigate(linkTo(work)) };
  useLeftWords(work.id, topic, work.kind === "run" ? keepForRun : (id) => moveToComposer(id, open));
  return null;
}

function topicOf(work: Work | undefined): string | null {
  if (!work) return null;
  return work.kind === "run" ? runTopic(work.run) : sessionTopic(work.session);
}
