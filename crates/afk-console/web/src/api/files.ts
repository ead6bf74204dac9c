// Bytes from the hub. A plain link or image cannot send the page key, so they are fetched and given a blob URL.

import { API_ROOT, fetchSignedIn } from "./client";
import { errorFrom } from "./errors";

export type ExportFormat = "md" | "json" | "html";

export const EXPORT_FORMATS: { format: ExportFormat; label: string }[] = [
  { format: "md", label: "Markdown" },
  { format: "html", label: "HTML" },
  { format: "json", label: "JSON" },
];

const DOWNLOAD_GRACE_MS = 60_000;

export function fetchBlob(id: string): Promise<Blob> {
  return fetchBytes(`/blobs/${encodeURIComponent(id)}`);
}

export async function exportSession(id: string, format: ExportFormat): Promise<void> {
  const content = await fetchBytes(`/sessions/${encodeURIComponent(id)}/export?format=${format}`);
  download(content, `afk-${id}.${format}`);
}

export function download(content: Blob, name: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_GRACE_MS);
}

async function fetchBytes(path: string): Promise<Blob> {
  const response = await fetchSignedIn(new Request(API_ROOT + path));
  if (!response.ok) throw errorFrom(response.status, await response.json().catch(() => null));
  return response.blob();
}
