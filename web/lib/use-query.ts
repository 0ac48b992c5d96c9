import { useEffect, useState } from 'preact/hooks';
import { useAddress } from './router.ts';

const typingMs = 250;

/** These parameters of the address as a query for the API, once they have stopped changing for a moment. */
export function useQuery(names: string[]): string {
  const { searchParams } = useAddress();
  const given = names.map((name) => [name, searchParams.get(name)?.trim() ?? '']).filter(([, value]) => value);
  const query = new URLSearchParams(given).toString();
  const [settled, setSettled] = useState(query);
  useEffect(() => {
    const timer = setTimeout(setSettled, typingMs, query);
    return () => clearTimeout(timer);
  }, [query]);
  return settled;
}
