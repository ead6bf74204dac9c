// What follows every change to a setting.

import { queryClient } from "../api/cache";
import { toast } from "../ui/toast";

/** Fetches every setting again, since one can change another: a first key also gives a default model. */
export async function settingsChanged(message: string = "Saved."): Promise<void> {
  await queryClient.invalidateQueries({ queryKey: ["settings"] });
  toast(message);
}
