// A session that a failure, a spent quota or a limit has halted, and the ways on from there.

import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Archive, KeyRound, Play, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { refreshLists } from "../api/live";
import type { Session } from "../api/types";
import { setArchived } from "../history/SessionMenu";
import { sentence } from "../text/format";
import { Button, buttonClass } from "../ui/Button";
import { Ticked } from "../ui/Ticked";
import { postAction, slash } from "./actions";
import { Card, CardButtons } from "./Card";

/** As the hub words a key that is missing, or that a provider refused. */
const ABOUT_A_KEY = /no API key|no key was sent|the key came from/;

export function TroubleCard({ session }: { session: Session }): ReactNode {
  const trouble = session.trouble ?? "";
  const goOn = useMutation({
    mutationFn: () => postAction(session.id, slash("continue")),
    onSettled: () => void refreshLists(),
  });
  const footer = (
    <CardButtons>
      <Button variant="primary" icon={Play} isBusy={goOn.isPending} onClick={() => goOn.mutate()}>
        Continue
      </Button>
      <Button icon={Archive} onClick={() => setArchived(session.id, true)}>
        Archive
      </Button>
      <KeysLink trouble={trouble} />
    </CardButtons>
  );
  return (
    <Card icon={TriangleAlert} title="The agent could not go on" footer={footer}>
      <p className="whitespace-pre-wrap text-muted text-sm">
        <Ticked text={sentence(trouble)} />
      </p>
    </Card>
  );
}

/** Nothing unless a key was refused or is missing. */
export function KeysLink({ trouble }: { trouble: string | null }): ReactNode {
  if (!trouble || !ABOUT_A_KEY.test(trouble)) return null;
  return (
    <Link to="/settings/$section" params={{ section: "models" }} className={buttonClass()}>
      <KeyRound className="size-3.5" />
      Models and keys
    </Link>
  );
}
