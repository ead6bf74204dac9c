// The secret that goes with the cookie. Cookies are shared by every port of a host; this storage is not.

import { createSavedStore } from "../state/store";

/** `null` while this browser is signed out. */
export const pageKey = createSavedStore<string | null>("pageKey", null);
