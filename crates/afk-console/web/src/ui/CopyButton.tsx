// Copies text to the clipboard, and shows that it did.

import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "./Button";
import { toastError } from "./toast";

const TICK_MS = 1500;

interface CopyButtonProps {
  text: string;
  label?: string;
  className?: string;
}

export function CopyButton({ text, label = "Copy", className }: CopyButtonProps): ReactNode {
  const [isCopied, setCopied] = useState(false);

  async function copy(): Promise<void> {
    await copyText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), TICK_MS);
  }

  return (
    <IconButton
      size="sm"
      icon={isCopied ? Check : Copy}
      label={isCopied ? "Copied" : label}
      className={className}
      onClick={() => copy().catch(toastError)}
    />
  );
}

export async function copyText(text: string): Promise<void> {
  if (window.isSecureContext) return navigator.clipboard.writeText(text);

  // On a LAN address there is no clipboard API, but the old command still works.
  function fill(event: ClipboardEvent): void {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  }
  document.addEventListener("copy", fill);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (!isCopied) throw new Error("this browser would not copy. Select the text and copy it yourself");
}
