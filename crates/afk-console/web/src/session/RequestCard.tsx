// What a session waits for: an approval, an answer or a decision on its plan.

import { useMutation } from "@tanstack/react-query";
import { ClipboardList, MessageCircleQuestion, ShieldQuestion } from "lucide-react";
import { type ReactNode, useState } from "react";
import { refreshLists } from "../api/live";
import type { Action, Session } from "../api/types";
import { Markdown } from "../content/Markdown";
import type { Choice } from "../content/protocol";
import { Button } from "../ui/Button";
import { postAction, send } from "./actions";
import { Card, CardButtons, ReplyForm } from "./Card";
import { isFirstClick } from "./composer/keys";
import { Parts } from "./menus/Parts";
import { answerHere, replyOf, sessionTopic } from "./replies";

interface RequestCardProps {
  session: Session;
  /** The plan is in the transcript above, so the card need not repeat it. */
  isBelowTranscript?: boolean;
}

export function RequestCard({ session, isBelowTranscript }: RequestCardProps): ReactNode {
  if (!session.request) return null;
  // Keyed, so that nothing begun for one request carries over to the next.
  const topic = sessionTopic(session);
  return <OpenRequest key={topic} id={session.id} topic={topic} {...session.request} hidesPlan={isBelowTranscript} />;
}

type OpenRequestProps = NonNullable<Session["request"]> & { id: string; topic: string | null; hidesPlan?: boolean };

function OpenRequest({ id, topic, call, request, menu, hidesPlan }: OpenRequestProps): ReactNode {
  const [isWriting, setWriting] = useState(false);
  const answer = useMutation({
    mutationFn: (action: Action) => answerHere(id, () => postAction(id, action)),
    // Also after a button: words that were given up must not turn up on the next card.
    onSuccess: () => {
      const words = replyOf(id);
      if (!words.topic.get()) words.text.set("");
    },
    onSettled: () => void refreshLists(),
  });

  function reply(text: string, onSent: () => void): void {
    const action = send({ type: "answer", call, answer: { kind: "reply", text } });
    // The card is gone by the time that the mutation's own callbacks would run. A failure is shown as a toast.
    answer.mutateAsync(action).then(onSent, () => {});
  }

  function choose(action: Action): void {
    if (action.type === "edit") setWriting(true);
    else answer.mutate(action);
  }

  const form = { name: id, topic, isBusy: answer.isPending, onSend: reply };
  if (request.kind === "question") {
    const footer = <ReplyForm {...form} label="Your answer" action="Answer" />;
    return (
      <Card icon={MessageCircleQuestion} title="The agent asks" footer={footer}>
        <Markdown text={request.question} />
      </Card>
    );
  }
  if (!menu) return null;

  const isPlan = request.kind === "plan";
  const footer = isWriting ? (
    <ReplyForm
      {...form}
      label={isPlan ? "What should change in the plan?" : "What should it do instead?"}
      action="Send"
      onCancel={() => setWriting(false)}
    />
  ) : (
    <>
      <CardButtons>
        {menu.choices.map(({ label, action }, index) => (
          <Button
            key={label}
            variant={index === menu.selected ? "primary" : "secondary"}
            size={menu.choices.length > 3 ? "sm" : "md"}
            disabled={answer.isPending}
            onClick={(event) => isFirstClick(event) && choose(action)}
          >
            {label}
          </Button>
        ))}
      </CardButtons>
      <Consequence choices={menu.choices} isPlan={isPlan} />
    </>
  );
  return (
    <Card icon={isPlan ? ClipboardList : ShieldQuestion} title={menu.title} footer={footer}>
      {isPlan ? !hidesPlan && <Markdown text={request.plan} /> : <Parts parts={menu.body} />}
    </Card>
  );
}

/** In words and not in a tooltip, which a phone would never show. */
function Consequence({ choices, isPlan }: { choices: readonly Choice[]; isPlan: boolean }): ReactNode {
  const detail = choices.find((choice) => choice.detail)?.detail;
  if (!detail) return null;
  return (
    <p className="wrap-anywhere text-faint text-xs">
      {isPlan ? `Approve to ${detail}.` : `Allowing it for longer covers: ${detail}`}
    </p>
  );
}
