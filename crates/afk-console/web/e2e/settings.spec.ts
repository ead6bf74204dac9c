// Settings, and signing devices in and out.

import { callApi, expect, expectAccessible, test } from "./fixtures";
import { button, goTo, openSection, save } from "./navigation";

test("a second browser is paired with a one-time code, and loses access when it is signed out", async ({
  page,
  world,
  browser,
}) => {
  expect(page.url()).not.toContain("code");
  const other = await (await browser.newContext({ viewport: page.viewportSize() })).newPage();
  await other.goto(`${world.origin}/inbox#code=wrong`);
  await expect(other.getByRole("alert")).toBeVisible();
  await expectAccessible(other);

  await world.stop();
  await world.start("--public-url", "https://afk.test");
  await goTo(page, "Settings");
  await openSection(page, "Devices");
  await button(page, "Pair a device").click();
  await expect(page.getByRole("img", { name: "QR code" })).toBeVisible();
  await expectAccessible(page);
  await other.getByLabel("Pairing code").fill(await page.getByRole("dialog").getByRole("code").innerText());
  await button(other, "Sign in").click();
  await expect(other.getByText("Nothing needs you")).toBeVisible();
  await expect(page.getByText("is paired")).toBeVisible();

  const devices = page.getByRole("region", { name: "Signed in" }).getByRole("listitem");
  await devices.filter({ hasNotText: "This one" }).getByRole("button").click();
  await button(page, "Sign out").click();
  await expect(devices).toHaveCount(1);
  await expect(other.getByRole("heading", { name: "Sign in to afk" })).toBeVisible();
  await other.context().close();
});

test("a server of one's own is added, tested and made the default, and guidelines reach it", async ({
  page,
  world,
}) => {
  await goTo(page, "Settings");
  await openSection(page, "Models and keys");
  await button(page, "Add a server").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("work");
  await dialog.getByLabel("API key").fill("dummy-key-for-work");
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(dialog.getByText("Enter an address that starts with")).toBeVisible();
  await dialog.getByLabel("Address").fill(world.env.OPENAI_BASE_URL);
  await dialog.getByRole("button", { name: "Save" }).click();
  await button(page, "Dismiss").click();

  await button(page, "Test work").click();
  await dialog.getByLabel("Model").fill("small");
  await button(page, "Test").click();
  await expect(dialog.getByRole("status")).toContainText("small");
  await button(page, "Close").click();

  await page.getByLabel("Model", { exact: true }).selectOption({ label: "Another model…" });
  await page.getByLabel("Name of the model").fill("work/small");
  await save(page);
  await expectAccessible(page);

  await openSection(page, "Guidelines");
  await page.getByLabel("Your instructions").fill("Always answer in rhyme.");
  await save(page);

  await world.script("Hello there", [{ say: "Hello to you, and how do you do." }]);
  await goTo(page, "New session");
  await page.getByLabel("Task").fill("Hello there");
  await button(page, "Start session").click();
  await expect(page.getByText("how do you do")).toBeVisible();
  const request = (await world.modelRequests()).at(-1);
  expect(request).toMatchObject({ model: "small" });
  expect(JSON.stringify(request)).toContain("Always answer in rhyme.");
});

test("the theme, notifications, retention and an API key are set, and kept", async ({ page, request }) => {
  await goTo(page, "Settings");
  await openSection(page, "Notifications");
  await page.getByRole("switch", { name: "E-mail" }).click();
  await page.getByLabel("To", { exact: true }).fill("me@example.com");
  await page.getByLabel("From").fill("afk@example.com");
  await page.getByLabel("SMTP server").fill("127.0.0.1");
  await page.getByLabel("Encryption").selectOption("tls");
  await page.getByLabel("Password").fill("dummy-password");
  await save(page);
  await page.reload();
  await expect(page.getByLabel("Port")).toHaveValue("465");
  await expect(page.getByLabel("Password")).toHaveAttribute("placeholder", /^Stored/);
  await expectAccessible(page);

  await openSection(page, "History");
  await page.getByLabel("Archive after").fill("30");
  await save(page);
  await expect(page.getByText("Nothing would be archived now")).toBeVisible();
  expect(await callApi(page, "GET", "/settings/retention")).toMatchObject({ archiveAfterDays: 30 });

  await openSection(page, "API keys");
  await button(page, "New key").click();
  await page.getByLabel("Name").fill("Report");
  await button(page, "Make key").click();
  const headers = { Authorization: `Bearer ${await page.getByRole("dialog").getByRole("code").innerText()}` };
  await button(page, "Done").click();
  expect((await request.get("/api/v1/sessions", { headers })).status()).toBe(200);
  await button(page, "Revoke Report").click();
  await button(page, "Revoke").click();
  await expect(page.getByText("No keys yet")).toBeVisible();
  expect((await request.get("/api/v1/sessions", { headers })).status()).toBe(401);

  await openSection(page, "Appearance");
  await expectAccessible(page);
  await page.getByRole("radio", { name: /^Dark/ }).check();
  // With the app's own code emptied, only what runs before the first paint can have set the theme.
  await page.route("**/assets/*.js", (route) => route.fulfill({ contentType: "text/javascript", body: "" }));
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});
