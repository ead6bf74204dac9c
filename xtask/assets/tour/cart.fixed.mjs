const cents = (dollars) => Math.round(dollars * 100);

/** The total in dollars, after a discount in percent. */
export function total(items, discount = 0) {
  let sum = 0;
  for (const item of items) {
    sum += cents(item.price) * item.quantity;
  }
  return Math.round((sum * (100 - discount)) / 100) / 100;
}
