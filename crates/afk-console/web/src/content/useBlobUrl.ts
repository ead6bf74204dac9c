// A stored picture or video, as an address that an element can show.

import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { fetchBlob } from "../api/files";

interface Stored {
  blob: string;
  mediaType: string;
}

export function useBlobUrl(stored: Stored | null): { url: string | null; error: unknown } {
  const [id, type] = [stored?.blob, stored?.mediaType];
  const { data, error } = useQuery({
    queryKey: ["blob", id],
    queryFn: () => (id ? fetchBlob(id) : null),
    staleTime: "static",
  });
  const [url, setUrl] = useState<string | null>(null);
  useEffect(() => {
    if (!data) return;
    const made = URL.createObjectURL(new Blob([data], { type }));
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [data, type]);
  return { url: data ? url : null, error };
}
