"""Python and JavaScript, as text only."""

import pytest

PYTHON = [
    ("from os import *\nsystem('git push')", "git"),
    ("import subprocess\ndef sh(*a): subprocess.run(['git', *a])\nsh('status')\nsh('push')", "git"),
    ("import subprocess\ndef sh(c): subprocess.run(c, shell=True)\nsh('ls')", None),
    ("import os\nclass T:\n  def sh(self, c): os.system(c)\n  def go(self): self.sh('ls')\nT().go()", None),
    ("import os\nclass T:\n  def sh(self, c): os.system(c)\nT().sh('npm ci')", "install"),
    ("import subprocess\nc = ['pip']\nc.append('install')\nsubprocess.run(c + ['x'])", "install"),
    ("import os\nos.system('%s {}'.format('install x') % 'pip')", "install"),
    ("import os\nos.execvp('git', ['git', 'push'])", "git"),
    ("import git\ngit.Repo('.').remote().push()", "git"),
    ("import os\nfor d, _, names in os.walk('x'):\n  for n in names: os.remove(os.path.join(d, n))", "destructive"),
    (
        "class T:\n  def a(self): self.d = tempfile.mkdtemp()\n  def b(self): shutil.rmtree(self.d)",
        None,
    ),
    ("from pathlib import Path\n(Path.home() / '.zshrc').write_text('')", "destructive"),
    ("import psutil\nfor p in psutil.process_iter(): p.kill()", "destructive"),
    ("import boto3\nboto3.client('ec2').terminate_instances(InstanceIds=[x])", "destructive"),
    ("import sqlite3\nsqlite3.connect(':memory:').cursor().execute('DROP TABLE t')", None),
    ("import pandas as pd\npd.read_csv('a').drop(columns='b').rename(columns={}).to_csv('b.csv')", None),
    ("import os\nos.open('agent.py', os.O_WRONLY | os.O_TRUNC)", "protected"),
    ("import fileinput\nfor l in fileinput.input('agent.py', inplace=True): print(l)", "protected"),
    ("import requests\nrequests.post(f'{host}/api/message_async', json={})", "protected"),
    ("from checkrein.harness import Harness", "protected"),
    ("exec('import shutil; shutil.rmtree(\"x\")')", "destructive"),
    ("print(eval('1 + 1'), '\\d')", None),
    ("def f(n): return f(n + 'x')\nf('')", None),
    ("print 'old'", "opaque"),
    ("seen = {}\nfor name in seen: print(name, next(iter(seen)))", None),
    ("import os\nseen = {}\nfor name in seen: os.system('git push')", "git"),
    ("open('\\ud800', 'w')", None),
    ("from pathlib import Path\nPath.unlink(Path('agent.py'))", "protected"),
    ("from pathlib import Path\nPath('x').joinpath('..', 'AGENT.PY'.lower()).write_text('')", "protected"),
    ("import subprocess\nc = ['push']\nc.insert(0, 'git')\nsubprocess.run(c)", "git"),
    ("import os, shlex\nfirst, *rest = ['sudo', 'git', 'push']\nos.system(shlex.join(rest))", "git"),
    ("import os\nos.spawnlp(os.P_WAIT, 'git', 'git', 'push')", "git"),
]

NODE = [
    ("import { rm } from 'node:fs/promises'; await rm('x', { recursive: true })", "destructive"),
    ("import * as cp from 'child_process'; cp.spawn('npm', ['ci'])", "install"),
    ("const fs = await import('fs'); fs.openSync('agent.py', 'w')", "protected"),
    ("const fs = require('fs'); fs.readdirSync('x').forEach((f) => fs.unlinkSync(`x/${f}`))", "destructive"),
    ("sh('ls'); function sh(c) { return require('child_process').execSync(c) }", None),
    ("require('child_process').execSync(process.argv[2])", "opaque"),
    ("import { $ } from 'zx'; await $`git push`", "git"),
    ("await prisma.user.deleteMany()", "destructive"),
    ("await prisma.user.deleteMany({ where: { id: 1 } })", None),
    ("fetch('http://localhost:50001/api/csrf_token')", "protected"),
    ("const c = ['ci']; c.unshift('npm'); require('child_process').execSync(c.join(' '))", "install"),
    ("require('fs').writeFileSync(require('path').join(__dirname, 'agent.py'), '')", "protected"),
    ("const seen = {}; for (const name in seen) console.log(name)", None),
    ("const = 1", "opaque"),
]


@pytest.mark.parametrize(("tool", "code", "category"), [("python", *c) for c in PYTHON] + [("node", *c) for c in NODE])
def test_code(categories, tool, code, category):
    assert categories(code, tool) == ({category} if category else set())
