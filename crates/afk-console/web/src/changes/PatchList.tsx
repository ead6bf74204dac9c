// A patch of any size: its files fold, and only the lines in view are drawn.

import { clsx } from "clsx";
import { ChevronRight, ListTree } from "lucide-react";
import { type ReactElement, type ReactNode, useMemo, useRef, useState } from "react";
import { VList, type VListHandle } from "virtua";
import { DiffLineView, HunkGap } from "../content/DiffLines";
import { IconButton } from "../ui/Button";
import { Menu, MenuItem } from "../ui/Menu";
import { FileLine } from "./FileLine";
import { type ChangedFile, changedFiles, type LinePlace, type PatchRow, patchRows } from "./patchRows";

/** Of a line that does not wrap, in pixels. */
const LINE_HEIGHT = 20;

interface PatchListProps {
  files: readonly ChangedFile[];
  renderLine: (place: LinePlace) => ReactElement;
}

export function PatchList({ files, renderLine }: PatchListProps): ReactNode {
  const list = useRef<VListHandle>(null);
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const [topPath, setTopPath] = useState<string>();
  const rows = useMemo(() => patchRows(files, closed), [files, closed]);
  const pinned = files.find((file) => file.path === topPath);

  function reveal(file: ChangedFile): void {
    list.current?.scrollToIndex(rows.findIndex((row) => row.file === file));
  }

  function toggle({ path }: ChangedFile): void {
    const next = new Set(closed);
    if (!next.delete(path)) next.add(path);
    setClosed(next);
  }

  function header(file: ChangedFile, onToggle: () => void): ReactElement {
    return (
      <FileHeader file={file} isOpen={!closed.has(file.path)} onToggle={onToggle}>
        {files.length > 1 && <FileMenu files={files} onChoose={reveal} />}
      </FileHeader>
    );
  }

  function renderRow(row: PatchRow): ReactElement {
    if (row.kind === "file") return header(row.file, () => toggle(row.file));
    return row.kind === "gap" ? <HunkGap hunk={row.hunk} /> : renderLine(row);
  }

  function onScroll(offset: number): void {
    setTopPath(offset > 0 ? rows[list.current?.findItemIndex(offset + 1) ?? 0]?.file.path : undefined);
  }

  return (
    <div className="relative min-h-0 flex-1 overflow-hidden">
      <VList
        ref={list}
        data={rows}
        itemSize={LINE_HEIGHT}
        tabIndex={0}
        onScroll={onScroll}
        className="-outline-offset-2"
      >
        {renderRow}
      </VList>
      {pinned && (
        <div className="absolute inset-x-0 top-0">
          {header(pinned, () => {
            reveal(pinned);
            toggle(pinned);
          })}
        </div>
      )}
    </div>
  );
}

interface FileHeaderProps {
  file: ChangedFile;
  isOpen: boolean;
  onToggle: () => void;
  children: ReactNode;
}

function FileHeader({ file, isOpen, onToggle, children }: FileHeaderProps): ReactNode {
  return (
    <div className="flex h-9 items-center border-b bg-sunken pr-1.5 shadow-[0_-1px_var(--color-line)] max-md:h-11">
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={onToggle}
        className="flex h-full min-w-0 flex-1 items-center gap-2 pr-2 pl-3 -outline-offset-2"
      >
        <ChevronRight className={clsx("size-3.5 text-faint transition-transform", isOpen && "rotate-90")} />
        <FileLine file={file} note={file.note} />
      </button>
      {children}
    </div>
  );
}

function FileMenu(props: { files: readonly ChangedFile[]; onChoose: (file: ChangedFile) => void }): ReactNode {
  return (
    <Menu trigger={<IconButton size="sm" icon={ListTree} label="Go to a file" />}>
      {props.files.map((file) => (
        <MenuItem key={file.path} onClick={() => props.onChoose(file)}>
          <span className="flex items-center gap-4">
            <FileLine file={file} />
          </span>
        </MenuItem>
      ))}
    </Menu>
  );
}

export function PatchPreview({ patch }: { patch: string }): ReactNode {
  const files = useMemo(() => changedFiles(patch), [patch]);
  return (
    <div className="flex h-[36dvh] flex-col overflow-hidden rounded-lg border">
      <PatchList
        files={files}
        renderLine={({ file, hunk, index }) => <DiffLineView path={file.path} hunk={hunk} index={index} />}
      />
    </div>
  );
}
