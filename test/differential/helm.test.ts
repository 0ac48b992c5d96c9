import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { renderTemplate } from '../../src/template/render.ts';
import { tempDir } from '../support/files.ts';
import { toolBin } from '../support/tools.ts';

const data = {
  s: 'Hello, wörld',
  n: 3,
  f: 1.5,
  t: true,
  l: ['b', 1, null, { k: [] }],
  m: { z: 1, a: { b: '<c>' } },
  e: '',
};

const templates = String.raw`
a  {{- 1 -}}  b {{- /* c */ -}} d {{/* }} */}} {{-3}} {{ "}}" }}
{{ . }} {{ .m.a.b }} {{ (.m).z }} {{ $.l }} {{ .gone }} {{ index .l 2 }} {{ index .m "a" "b" }} {{ index .s 1 }}
{{ 0x1F }} {{ 017 }} {{ 1_000 }} {{ 1.0 }} {{ 1e6 }} {{ 1e-5 }} {{ 'a' }} {{ '\n' }} {{ "\u00e9\xc3\xa9\t\101" }}
{{ $x := 1 }}{{ if .t }}{{ $x = 2 }}{{ $x := 3 }}{{ $x }}{{ end }}{{ $x }}
{{ if .e }}a{{ else if $y := .n }}{{ $y }}{{ else }}c{{ end }}{{ with .e }}a{{ else with .m }}{{ .z }}{{ end }}
{{ range $k, $v := .m }}{{ $k }}={{ $v }};{{ end }}{{ range .gone }}a{{ else }}none{{ end }}{{ range 3 }}{{ . }}{{ end }}
{{ range $i := until 9 }}{{ if eq $i 1 }}{{ continue }}{{ else if gt $i 3 }}{{ break }}{{ end }}{{ $i }}{{ end }}
{{ define "d" }}<{{ . }}{{ $ }}>{{ end }}{{ template "d" .n }}{{ block "b" .m }}{{ .z }}{{ end }}
{{ and 1 0 (fail "x") }} {{ or 0 "" "y" }} {{ 2 | and 1 }} {{ not .l }} {{ len .s }} {{ eq 1 2 1 }} {{ le "a" "b" }} {{ eq .gone nil }}
{{ print 1 2 "a" 3 nil }} {{ println "a" 1 }} {{ html "<'&\">" }} {{ js "<a='é'\n>" }} {{ urlquery "a b/é~*" }} {{ slice .l 1 3 }}
{{ printf "%5d|%-5d|%05d|%+d|%#x|%o|%b|%c|%q|%U|%.3d|%*d|%%" 1 2 -3 4 255 8 5 233 97 233 7 3 1 }}
{{ printf "%s|%8.2s|%q|%+q|%x|% X|%v|%t|%T|%s|%d" .s .s .s .s "ab" "jk" .l .t .f (list 1 nil) "a" }}
{{ printf "%d %s" 1 }} {{ printf "%d" 1 2 "a" }} {{ printf "%[2]s %[1]s" "a" "b" }} {{ printf "%s" nil }} {{ printf "%q" (list "a") }}
{{ upper .s }} {{ lower .s }} {{ title .s }} {{ untitle "A Bc" }} {{ trim " a " }} {{ trimAll "-$" "-$a-" }} {{ nospace "a b" }}
{{ trimPrefix "He" .s }} {{ trimSuffix "ld" .s }} {{ contains "l" .s }} {{ hasPrefix "H" .s }} {{ hasSuffix "H" .s }} {{ replace "" "-" "ab" }}
{{ repeat 2 "a" }} {{ trunc 3 .s }} {{ trunc -2 .s }} {{ substr 1 3 .s }} {{ "a\nb" | nindent 2 }} {{ plural "a" "b" 2 }} {{ cat 1 nil "a" }}
{{ quote .s 1 .gone }} {{ squote 1 }} {{ splitList "," "a,,b" }} {{ (split "," "a,b")._1 }} {{ join "-" .l }} {{ sortAlpha (list 2 10) }}
{{ base "a/b.c/" }} {{ dir "a/b/c" }} {{ dir "a" }} {{ ext "a.b.c" }} {{ clean "a//b/../" }} {{ toString .m }} {{ toStrings (list 1 2) }}
{{ .e | default "d" }} {{ default 1 .gone }} {{ empty .m }} {{ coalesce 0 .e .n }} {{ ternary 1 2 .t }} {{ all 1 0 }} {{ any 1 0 }} {{ required "r" 0 }}
{{ kindOf .l }} {{ typeOf .m }} {{ kindIs "string" .s }} {{ deepEqual .m (deepCopy .m) }}
{{ toJson . }} {{ toPrettyJson . }} {{ toRawJson .m }} {{ mustToJson .gone }} {{ (fromJson "{\"a\":[1]}").a }}
{{ b64enc .s }} {{ b64enc .s | b64dec }} {{ sha1sum .s }} {{ sha256sum .s }} {{ sha512sum .s }}
{{ first .l }} {{ last .l }} {{ rest .l }} {{ initial .l }} {{ append .l 1 }} {{ prepend .l 1 }} {{ reverse .l }} {{ compact .l }}
{{ uniq (list 1 2 1) }} {{ has "b" .l }} {{ without .l "b" }} {{ concat .l .l }} {{ chunk 3 .l }} {{ untilStep 9 0 -4 }} {{ until -2 }}
{{ $d := dict "a" 1 "b" }}{{ $_ := set $d "c" 2 }}{{ unset $d "a" }} {{ get $d "x" }} {{ hasKey $d "c" }} {{ keys $d | sortAlpha }}
{{ pick .m "z" }} {{ omit .m "z" }} {{ pluck "z" .m . }} {{ dig "a" "b" 0 .m }} {{ dig "a" "x" 0 .m }} {{ values .m.a }}
{{ merge (dict "z" 0 "a" (dict "b" 1 "c" 2)) .m }} {{ mergeOverwrite (deepCopy .m) (dict "z" 0 "a" (dict "c" "")) }}
{{ add 1 "2" .f }} {{ sub 1 2 }} {{ mul 2 3 4 }} {{ div -7 2 }} {{ mod -7 2 }} {{ max 1 5 }} {{ min 1 5 }} {{ add1 .n }} {{ atoi "012" }} {{ int "0x10" }}
{{ addf 0.1 0.2 }} {{ subf 0.3 0.1 }} {{ mulf 1.1 1.1 }} {{ divf 2 3 }} {{ floor .f }} {{ ceil .f }} {{ round 1.255 1 }} {{ float64 "2.5" }} {{ maxf 1 1.5 }}
{{ regexMatch "(?i)^h[[:alpha:]]+," .s }} {{ regexFind "\\pL+$" .s }} {{ regexFindAll "[^\\s,]{2}" .s -1 }} {{ regexQuoteMeta "a.b-c" }}
{{ regexReplaceAll "(?P<n>l+)(.)" .s "$2$n$$$1x" }} {{ regexReplaceAllLiteral "[]l-]" .s "$1" }} {{ regexSplit "l" .s 3 }}
`
  .trim()
  .split('\n');

const { pattern } = fc.letrec((tie) => ({
  pattern: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('a', 'b', '.', '[^a]', 'a*', 'b?', '^', '$', 'a{1,2}', '\\b'),
    fc.tuple(tie('pattern'), fc.constantFrom('', '|'), tie('pattern')).map((parts) => parts.join('')),
    fc
      .tuple(tie('pattern'), fc.constantFrom('*', '+', '?', '*?', '{2}'))
      .map(([inner, count]) => `(a${inner})${count}`),
  ),
}));
const regexes = fc.tuple(pattern, fc.stringMatching(/^[ab ]{0,8}$/)).map((pair) => {
  const args = pair.map((text) => JSON.stringify(text)).join(' ');
  return `{{ regexReplaceAll ${args} "<$1>" }} {{ regexSplit ${args} -1 | toJson }}`;
});
const floats = fc
  .tuple(fc.integer(), fc.integer({ min: -12, max: 12 }), fc.stringMatching(/^%[-+0]?(12)?(\.[0-8])?[efgv]$/))
  .map(([digits, exponent, format]) => `{{ printf "${format}" ${digits}e${exponent} }}`);

test('templates render as they do in Helm', () => {
  const all = [...templates, ...fc.sample(regexes, 200), ...fc.sample(floats, 200)];
  const chart = tempDir();
  mkdirSync(join(chart, 'templates'));
  writeFileSync(join(chart, 'Chart.yaml'), 'apiVersion: v2\nname: cases\nversion: 1.0.0\n');
  writeFileSync(join(chart, 'cases.json'), JSON.stringify({ all, data }));
  writeFileSync(
    join(chart, 'templates', 'out.yaml'),
    `{{ $in := .Files.Get "cases.json" | fromJson }}results:\n{{ range $in.all }}- "={{ tpl . $in.data | b64enc }}"\n{{ end }}`,
  );
  const output = execFileSync(join(toolBin('kubernetes'), 'helm'), ['template', chart], { env: { HOME: tempDir() } });
  const results = [...output.toString().matchAll(/^- "=(.*)"$/gm)].map(([, text]) => Buffer.from(text, 'base64'));
  expect(results).toHaveLength(all.length);
  for (const [index, text] of all.entries()) {
    // Helm removes this mark from what Go renders.
    const ours = renderTemplate(text, data, { name: 'case' }).replaceAll('<no value>', '');
    expect.soft(ours, text).toBe(results[index].toString());
  }
});
