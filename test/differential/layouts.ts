// Many file layouts in few modules, since each module costs several runs of the engine.
import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../support/files.ts';

const binary = (name) => Buffer.concat([Buffer.from([0x89, 0xff, 0, 13, 10]), Buffer.from(name)]);
const below = (folder, names) => Object.fromEntries(names.map((name) => [`${folder}/${name}`, binary(name)]));

const website = [
  ...['index.html', 'logo.png', 'photo.jpg', 'photo.jpeg', 'spin.gif', 'clip.wmv', 'clip.flv', 'LOGO.PNG'],
  ...['setup.zip', 'deep/er/setup.tar.gz', 'folder.zip/inside.txt', '.well-known/security.txt', '.htaccess'],
  ...['.github/workflows/ci.yml', '.circleci/config.yml', '.travis.yml', '.gitlab-ci.yml', 'cloudbuild.yaml'],
  ...['.sops.yaml', '.goreleaser.yml', 'node_modules/left/index.js', 'main.tf', 'old.tfstate.txt'],
  ...['with space.txt', 'naïve-日本語.txt', '-dash', '#hash', '!bang', '[x]{y}.txt', "it's", '$HOME', '__proto__'],
];

/** Its reads can be proved. */
const site = `
variable "automatic" { type = string }
variable "listed" { type = string }
variable "large" { type = number }

resource "terraform_data" "object" {
  for_each = fileset("\${path.module}/www", "**")
  input    = filesha256("\${path.module}/www/\${each.key}")
}
data "archive_file" "function" {
  type        = "zip"
  source_dir  = "\${path.module}/function"
  output_path = "\${path.module}/build/function.zip"
}
module "shared" {
  source = "../modules/shared"
}
resource "terraform_data" "values" {
  input = {
    archive  = data.archive_file.function.output_sha256
    shared   = module.shared.all
    rendered = templatefile("\${path.module}/page.tftpl", { name = var.listed })
    outside  = filesha256("\${path.module}/../assets/lambda.zip")
    optional = fileexists("\${path.module}/favicon.png")
    source   = yamldecode(file("\${path.module}/charts.yaml")).spec.url
    numbers  = [var.large, jsondecode(file("\${path.module}/large.json")).id]
    variable = var.automatic
  }
}
output "values" { value = terraform_data.values.output }
`;

/** Nothing in its code tells what its script reads. */
const scripted = `
resource "terraform_data" "script" {
  triggers_replace = file("\${path.module}/version")
  provisioner "local-exec" { command = "sh -e setup.sh" }
}
data "local_file" "result" {
  filename   = "\${path.module}/result.txt"
  depends_on = [terraform_data.script]
}
output "result" { value = data.local_file.result.content }
`;

const charts = (url) => `apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\nspec: { url: "${url}" }\n`;

export const modules = { site: { tfVarsFiles: ['settings/prod.tfvars'] }, scripted: {} };

/** What every kind of source can hold. */
export const plainFiles = {
  'site/main.tf': site,
  ...below('site/www', website),
  'site/www/empty.txt': '',
  'site/www/.gitignore': 'nothing-here\n',
  'site/www/windows.txt': '\ufeffone\r\ntwo\r\n',
  ...below('site/function', ['handler.py', 'icon.png', 'vendor/wheel.zip', '.env.example']),
  'site/function/start': '#!/bin/sh\n',
  'site/page.tftpl': 'Hello, ${name}! ${filesha256("../assets/banner.gif")}\r\n',
  'site/favicon.png': binary('favicon'),
  'site/charts.yaml': charts('https://old.example'),
  'site/large.json': '{ "id": 12345678901234567890123 }',
  'site/a.auto.tfvars': 'automatic = "auto"\nlisted = "loses"\n',
  'site/terraform.tfvars.json': '{ "automatic": "loses", "large": 9007199254740993 }',
  'settings/prod.tfvars': 'listed = "listed"\n',
  'modules/shared/main.tf': 'output "all" { value = fileset(path.module, "**") }\n',
  ...below('modules/shared', ['diagram.png', 'files/.drone.yml']),
  ...below('assets', ['lambda.zip', 'banner.gif']),
  'scripted/main.tf': scripted,
  'scripted/version': '1',
  'scripted/setup.sh': '. ../lib/common.sh\n',
  'lib/common.sh':
    'cd ../lib; { find . | LC_ALL=C sort; find . -type f -perm -100; cksum *.*; } > ../scripted/result.txt\n',
  'lib/tool.tar.gz': binary('tool'),
};

/** The next revision: it creates, updates, replaces and destroys. */
export const edit = {
  'site/www/photo.jpg': null,
  'site/www/logo.png': binary('new logo'),
  'site/www/new.gif': binary('new'),
  'site/function/icon.png': binary('new icon'),
  'site/charts.yaml': charts('https://new.example'),
  'scripted/version': '2',
};

export function addExecutables(dir) {
  for (const path of ['site/function/start', 'lib/common.sh']) chmodSync(join(dir, path), 0o755);
}

export function addSymlinks(dir) {
  writeFiles(dir, { 'modules/outputs.tf': 'output "linked" { value = "linked" }\n' });
  symlinkSync('../modules/outputs.tf', join(dir, 'site/linked.tf'));
  symlinkSync('../../assets/banner.gif', join(dir, 'site/www/linked.gif'));
  symlinkSync('../../assets', join(dir, 'site/www/linked-folder'));
  symlinkSync('../../assets/lambda.zip', join(dir, 'site/function/linked.zip'));
  symlinkSync('nowhere', join(dir, 'lib/dangling'));
}

export const addEmptyFolders = (dir) => mkdirSync(join(dir, 'lib/empty/inside'), { recursive: true });

/** What Git changes on the way into a checkout, or only on the way into an archive. */
export const attributedFiles = {
  '.gitattributes': [
    '[attr]windows text eol=crlf',
    '*.bat windows',
    'stamped.txt ident',
    'unexported.txt export-ignore',
    'unexpanded.txt export-subst',
    'wide.txt text working-tree-encoding=UTF-16LE eol=lf',
    '*.bin filter=lfs diff=lfs merge=lfs -text',
  ].join('\n'),
  'site/www/run.bat': 'one\ntwo\n',
  'site/www/same-blob.txt': 'one\ntwo\n',
  'site/www/auto/.gitattributes': '* text=auto eol=crlf\n',
  'site/www/auto/text.txt': 'one\ntwo\n',
  'site/www/auto/image.png': binary('\n'),
  'site/www/stamped.txt': '$Id$\n',
  'site/www/unexported.txt': 'still here\n',
  'site/www/unexpanded.txt': '$Format:%H$\n',
  'site/www/wide.txt': Buffer.from('wide\n', 'utf16le'),
  'site/www/model.bin': binary('kept in LFS'),
  'lib/weights.bin': binary('also in LFS'),
};
