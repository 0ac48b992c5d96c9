/** The first line of what `run --summary` writes. Such a file may lie inside a source, and is no input. */
export const summaryMarker = '<!-- Written by nigari run --summary -->';
