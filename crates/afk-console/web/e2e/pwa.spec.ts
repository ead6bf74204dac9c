// The console as an installed app.

import { callApi, expect, test } from "./fixtures";
import { goTo } from "./navigation";

test.use({ serviceWorkers: "allow", permissions: ["notifications"] });

test("it can be installed, opens while the hub is down, and catches up by itself @desktop", async ({
  page,
  world,
  context,
}) => {
  await page.evaluate(() => navigator.serviceWorker.ready);
  const devtools = await context.newCDPSession(page);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  // Every test's browser profile is a private one.
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);

  await world.stop();
  await page.goto("/history");
  await expect(page.getByText("Reconnecting to afk")).toBeVisible();
  await goTo(page, "Inbox");

  await world.start();
  await world.script("Choose", [{ call: "ask_user", with: { question: "Tabs or spaces?" } }]);
  await callApi(page, "POST", "/sessions", { path: world.repo, message: { text: "Choose" } });
  await expect(page.getByText("Tabs or spaces?")).toBeVisible();
  await expect(page.getByText("Reconnecting to afk")).toBeHidden();

  const kept = await page.evaluate(async () => {
    const cache = await caches.open((await caches.keys())[0]);
    return (await cache.keys()).map((request) => new URL(request.url).pathname);
  });
  expect(kept).toContain("/");
  expect(kept.filter((path) => path.startsWith("/api"))).toEqual([]);
});

test("a push becomes a notification, and a tap on it opens its page @desktop", async ({ page, world, context }) => {
  await page.evaluate(() => navigator.serviceWorker.ready);
  const devtools = await context.newCDPSession(page);
  const registered = new Promise<string>((resolve) => {
    devtools.on(
      "ServiceWorker.workerRegistrationUpdated",
      ({ registrations: [first] }) => first && resolve(first.registrationId),
    );
  });
  await devtools.send("ServiceWorker.enable");

  const data = JSON.stringify({ title: "Needs you", body: "Which name?", url: "/inbox", tag: "one" });
  const push = { origin: world.origin, registrationId: await registered, data };
  const [worker] = context.serviceWorkers();
  // Looking while a notification is on its way can lose it, so each look that finds none is followed by another push.
  const shown = async () => {
    const bodies = await worker.evaluate(async () =>
      (await self.registration.getNotifications()).map((one) => one.body),
    );
    if (bodies.length === 0) await devtools.send("ServiceWorker.deliverPushMessage", push);
    return bodies;
  };
  await expect.poll(shown).toEqual(["Which name?"]);

  await worker.evaluate(async () => {
    const [notification] = await self.registration.getNotifications();
    self.dispatchEvent(new NotificationEvent("notificationclick", { notification }));
  });
  await expect(page).toHaveURL("/inbox");
});
