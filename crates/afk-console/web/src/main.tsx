// Starts the console.

import { QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/cache";
import { SignInGate } from "./auth/SignInGate";
import { signInFromAddress } from "./auth/signIn";
import { installWorker } from "./pwa/worker";
import { createConsoleRouter } from "./router";
import { followAppearance } from "./shell/appearance";
import { Toaster } from "./ui/Toaster";

// Before the router exists, so that it never sees the code.
void signInFromAddress();
window.addEventListener("hashchange", signInFromAddress);

const router = createConsoleRouter();
followAppearance();
installWorker((path) => router.history.push(path));

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <SignInGate>
        <RouterProvider router={router} />
      </SignInGate>
      <Toaster />
    </QueryClientProvider>
  </StrictMode>,
);
