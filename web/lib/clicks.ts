/** The second click of a double-click may land on a button that the first has changed, or has brought up. */
export const firstClick =
  (handle: () => void) =>
  ({ detail }: MouseEvent): void => {
    if (detail < 2) handle();
  };
