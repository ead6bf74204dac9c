// The screenshots, videos and traces that the checks left.

import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { download, fetchBlob } from "../api/files";
import type { Evidence } from "../api/types";
import { useBlobUrl } from "../content/useBlobUrl";
import { shellWord, size } from "../text/format";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice } from "../ui/Notice";
import { Loading } from "../ui/Spinner";

/** Each is fetched whole, and a gate can leave a hundred. */
const FIRST_SHOWN = 6;

export function EvidenceList({ files }: { files: readonly Evidence[] }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const media = files.filter(({ mediaType }) => /^(image|video)\//.test(mediaType));
  const shown = showsAll ? media : media.slice(0, FIRST_SHOWN);
  const traces = files.filter((file) => !media.includes(file));
  return (
    <div className="space-y-3">
      <div className="grid grid-cols-[repeat(auto-fit,minmax(14rem,1fr))] gap-3 empty:hidden">
        {shown.map((file) => (
          <Figure key={file.path} file={file} />
        ))}
      </div>
      {shown.length < media.length && (
        <Button size="sm" onClick={() => setShowsAll(true)}>
          Show {media.length - shown.length} more
        </Button>
      )}
      {traces.map((file) => (
        <Trace key={file.path} file={file} />
      ))}
    </div>
  );
}

function Figure({ file }: { file: Evidence }): ReactNode {
  const { url, error } = useBlobUrl(file);
  const View = file.mediaType.startsWith("video/") ? Video : Picture;
  return (
    <figure className="min-w-0 space-y-1">
      <div className="flex aspect-video overflow-hidden rounded-lg border bg-sunken">
        {url && <View url={url} name={file.path} />}
        {!url && !error && <Loading>Loading {size(file.bytes)}</Loading>}
        <ErrorNotice error={error} className="m-auto" />
      </div>
      <figcaption className="wrap-anywhere text-faint text-xs">{nameOf(file)}</figcaption>
    </figure>
  );
}

interface ViewProps {
  url: string;
  name: string;
}

function Video({ url, name }: ViewProps): ReactNode {
  return <video src={url} aria-label={name} controls muted playsInline className="size-full" />;
}

function Picture({ url, name }: ViewProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)} className="size-full cursor-zoom-in -outline-offset-2">
        <img src={url} alt={name} className="size-full object-contain" />
      </button>
      {isOpen && (
        <Dialog title={name} size="lg" onClose={() => setOpen(false)}>
          <img src={url} alt={name} className="mx-auto rounded-lg border" />
        </Dialog>
      )}
    </>
  );
}

function Trace({ file }: { file: Evidence }): ReactNode {
  // Playwright calls every one trace.zip, and tells them apart by folder.
  const name = nameOf(file).replaceAll("/", "-");
  const command = `npx playwright show-trace ${shellWord(name.startsWith("-") ? `./${name}` : name)}`;
  const saving = useMutation({ mutationFn: async () => download(await fetchBlob(file.blob), name) });
  return (
    <div className="space-y-2 rounded-lg border p-2 pl-3">
      <div className="flex items-center gap-2 text-sm">
        <span className="truncate">{nameOf(file)}</span>
        <span className="mr-auto shrink-0 text-faint text-xs">{size(file.bytes)}</span>
        <Button
          size="sm"
          icon={Download}
          aria-label={`Download ${name}`}
          isBusy={saving.isPending}
          onClick={() => saving.mutate()}
        >
          Download
        </Button>
      </div>
      <div className="flex items-center gap-2">
        <code className="wrap-anywhere min-w-0 flex-1 text-muted text-xs">{command}</code>
        <CopyButton text={command} label="Copy the command" />
      </div>
    </div>
  );
}

function nameOf({ path }: Evidence): string {
  return path.replace(/^test-results\//, "");
}
