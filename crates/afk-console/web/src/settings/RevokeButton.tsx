// A button that takes something away for good, once the person has confirmed.

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Dialog";

interface RevokeButtonProps {
  action: string;
  /** What it is done to. */
  name: string;
  consequence: string;
  revoke: () => Promise<unknown>;
}

export function RevokeButton({ action, name, consequence, revoke }: RevokeButtonProps): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const revoking = useMutation({ mutationFn: revoke, onSettled: () => setAsking(false) });
  return (
    <>
      <Button size="sm" aria-label={`${action} ${name}`} onClick={() => setAsking(true)}>
        {action}
      </Button>
      {isAsking && (
        <Confirm
          title={`${action} ${name}?`}
          description={consequence}
          action={action}
          isBusy={revoking.isPending}
          onConfirm={() => revoking.mutate()}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
