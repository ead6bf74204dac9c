// Shows a one-time pairing code, as text and as a QR code.

import type { ReactNode } from "react";
import type { Pairing } from "../api/types";
import { useNow } from "../state/time";
import { duration } from "../text/format";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { Dialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";

/** The blank margin, in modules, that a scanner needs. */
const QUIET_ZONE = 4;

interface PairingDialogProps {
  pairing: Pairing;
  onRenew: () => void;
  onClose: () => void;
}

export function PairingDialog({ pairing, onRenew, onClose }: PairingDialogProps): ReactNode {
  const leftMs = Date.parse(pairing.expiresAt) - useNow(1000);
  const description = pairing.url
    ? `Scan this with the phone's camera, or open ${new URL(pairing.url).host} and type the code.`
    : "Open the console in the other browser, and type this code.";

  if (leftMs <= 0) {
    const renew = (
      <Button variant="primary" onClick={onRenew}>
        Get a new code
      </Button>
    );
    return (
      <Dialog title="Pair a device" description="The code has expired." size="sm" footer={renew} onClose={onClose} />
    );
  }

  return (
    <Dialog title="Pair a device" description={description} size="sm" onClose={onClose}>
      <div className="flex flex-col items-center gap-3">
        {pairing.url && <QrCode rows={pairing.qr} />}
        <div className="flex items-center gap-2 rounded-lg border bg-sunken py-1.5 pr-2 pl-4">
          <code className="wrap-anywhere select-all font-medium text-xl tracking-wider">{pairing.code}</code>
          <CopyButton text={pairing.code} label="Copy the code" />
        </div>
        <p className="text-faint text-xs tabular-nums">It works once, and expires in {duration(leftMs)}.</p>
        {!pairing.url && (
          <Notice>
            A phone cannot reach afk yet, as it listens only on this machine. Start <code>afk web</code> again with{" "}
            <code className="whitespace-nowrap">--host</code> or <code className="whitespace-nowrap">--public-url</code>
            .
          </Notice>
        )}
      </div>
    </Dialog>
  );
}

/** Black on white in both themes, since not every camera reads an inverted code. */
function QrCode({ rows }: { rows: string[] }): ReactNode {
  const side = rows.length + 2 * QUIET_ZONE;
  const squares = rows.flatMap((row, y) =>
    [...row].map((module, x) => (module === "1" ? `M${x + QUIET_ZONE} ${y + QUIET_ZONE}h1v1h-1z` : "")),
  );
  return (
    <svg role="img" aria-label="QR code" viewBox={`0 0 ${side} ${side}`} className="size-56 rounded-xl border">
      <rect width={side} height={side} fill="#fff" />
      <path d={squares.join("")} fill="#000" shapeRendering="crispEdges" />
    </svg>
  );
}
