/** What `act` gives, or undefined if it throws. For a call whose every failure means the same: gone, or unreadable. */
export function unlessThrown<Value>(act: () => Value): Value | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}
