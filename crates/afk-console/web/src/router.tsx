// The console's pages. Each is loaded when it is first needed.

import { createRootRoute, createRoute, createRouter, lazyRouteComponent, redirect } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { searchOfLink, textFields } from "./shell/address";
import { BrokenPage, MissingPage } from "./shell/FailedPages";
import { Shell } from "./shell/Shell";

const SessionPage = lazyRouteComponent(() => import("./session/SessionPage"), "SessionPage");
const RunPage = lazyRouteComponent(() => import("./run/RunPage"), "RunPage");

const root = createRootRoute({ component: Shell });
const getParentRoute = (): typeof root => root;

const home = createRoute({
  getParentRoute,
  path: "/",
  component: lazyRouteComponent(() => import("./home/HomePage"), "HomePage"),
});

const inbox = createRoute({
  getParentRoute,
  path: "/inbox",
  component: lazyRouteComponent(() => import("./inbox/InboxPage"), "InboxPage"),
});

const newSession = createRoute({
  getParentRoute,
  path: "/new",
  validateSearch: textFields("project", "task", "intent"),
  component: lazyRouteComponent(() => import("./new/NewSessionPage"), "NewSessionPage"),
});

const project = createRoute({
  getParentRoute,
  path: "/project",
  validateSearch: textFields("path"),
  component: lazyRouteComponent(() => import("./project/ProjectPage"), "ProjectPage"),
});

const projectSettings = createRoute({
  getParentRoute,
  path: "/project/settings",
  validateSearch: textFields("path"),
  component: lazyRouteComponent(() => import("./project/ProjectSettingsPage"), "ProjectSettingsPage"),
});

const history = createRoute({
  getParentRoute,
  path: "/history",
  validateSearch: textFields("q", "project", "show"),
  component: lazyRouteComponent(() => import("./history/HistoryPage"), "HistoryPage"),
});

const settings = createRoute({
  getParentRoute,
  path: "/settings/$section",
  component: lazyRouteComponent(() => import("./settings/SettingsPage"), "SettingsPage"),
});

const firstSettings = createRoute({
  getParentRoute,
  path: "/settings",
  beforeLoad: (): never => {
    throw redirect({ to: "/settings/$section", params: { section: "appearance" }, replace: true });
  },
});

const protocolHandler = createRoute({
  getParentRoute,
  path: "/open",
  beforeLoad: ({ location }): never => {
    const link = new URLSearchParams(location.searchStr).get("link");
    throw redirect({ to: "/new", search: searchOfLink(link ?? ""), replace: true });
  },
});

const session = createRoute({
  getParentRoute,
  path: "/sessions/$id",
  loader: () => SessionPage.preload?.(),
  component: function SessionRoute(): ReactNode {
    const { id } = session.useParams();
    return <SessionPage key={id} id={id} />;
  },
});

const run = createRoute({
  getParentRoute,
  path: "/runs/$id",
  loader: () => RunPage.preload?.(),
  component: function RunRoute(): ReactNode {
    const { id } = run.useParams();
    return <RunPage key={id} id={id} />;
  },
});

const pages = [
  home,
  inbox,
  newSession,
  project,
  projectSettings,
  history,
  settings,
  firstSettings,
  protocolHandler,
  session,
  run,
];
const routeTree = root.addChildren(pages);

type ConsoleRouter = ReturnType<typeof createRouter<typeof routeTree>>;

export function createConsoleRouter(): ConsoleRouter {
  return createRouter({
    routeTree,
    defaultPreload: "intent",
    defaultErrorComponent: BrokenPage,
    defaultNotFoundComponent: MissingPage,
    // The router's own format is JSON, which would turn a task of "42" into a number.
    parseSearch: (text) => Object.fromEntries(new URLSearchParams(text)),
    stringifySearch: (search) => {
      const fields = Object.entries(search).filter(([, value]) => value);
      return fields.length > 0 ? `?${new URLSearchParams(fields)}` : "";
    },
  });
}

declare module "@tanstack/react-router" {
  interface Register {
    router: ConsoleRouter;
  }
}
