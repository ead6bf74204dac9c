/** The total in dollars, after a discount in percent. */
export function total(items, discount = 0) {
  let sum = 0;
  for (const item of items) {
    sum += item.price * item.quantity;
  }
  return Number((sum * (1 - discount / 100)).toFixed(2));
}
