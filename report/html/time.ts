const CLOCK = { hour: '2-digit', minute: '2-digit' } as const;
const FORMATS = {
  moment: new Intl.DateTimeFormat('en-GB', { day: 'numeric', month: 'short', ...CLOCK, timeZoneName: 'short' }),
  minute: new Intl.DateTimeFormat('en-GB', CLOCK),
  second: new Intl.DateTimeFormat('en-GB', { ...CLOCK, second: '2-digit' }),
};

/** In this machine's time zone. */
export const timeOf = (iso: string, format: keyof typeof FORMATS = 'moment') => FORMATS[format].format(new Date(iso));

export function describeSpan(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
