"""Library calls that change files, start programs or wipe data, for Python and JavaScript alike.

Node's names are given without `node:`, `promises` and `Sync`. A name that starts with a dot is a method of a path.
"""

import re
from typing import NamedTuple

from ..paths import ChangeKind
from ..text import words

RECEIVER = -1


class Target(NamedTuple):
    kind: ChangeKind
    position: int = 0
    """Which argument names the file."""
    keywords: str = "path file filename name"
    recursive: bool = False


_TARGETS = {
    "os.remove os.unlink fs.unlink fs.rm Deno.remove send2trash.send2trash trash": Target("delete"),
    "shutil.rmtree distutils.dir_util.remove_tree fs.remove fs.emptyDir": Target("delete", recursive=True),
    "rimraf rimraf.sync rimraf.rimraf del del.sync del.delete del.deleteAsync": Target("delete", recursive=True),
    "os.rmdir os.removedirs fs.rmdir": Target("move"),
    ".unlink": Target("delete", RECEIVER),
    ".rmdir": Target("move", RECEIVER),
    ".write_bytes": Target("write", RECEIVER),
    ".chmod": Target("metadata", RECEIVER),
    ".touch .mkdir": Target("create", RECEIVER),
    ".symlink_to .hardlink_to": Target("move", RECEIVER),
    "os.truncate fs.truncate fs.createWriteStream fs.outputFile fs.writeJson fs.outputJson": Target("write"),
    "Bun.write Deno.writeFile Deno.writeTextFile": Target("write"),
    "numpy.save numpy.savez numpy.savetxt shutil.make_archive": Target("write"),
    "fs.appendFile": Target("append"),
    "shutil.copymode shutil.copystat": Target("metadata", 1, "dst"),
    "os.chmod os.chown os.lchown os.utime shutil.chown fs.chmod fs.chown fs.utimes": Target("metadata"),
    "os.mkdir os.makedirs fs.mkdir fs.mkdirp fs.ensureDir fs.ensureFile": Target("create"),
    "os.symlink os.link fs.symlink fs.link fs.ensureSymlink fs.ensureLink": Target("move", 1, "dst"),
    "decompress extract-zip tar.x tar.extract": Target("write", 1, "dir cwd C"),
    "zipfile.ZipFile().extract tarfile.open().extract": Target("write", 1),
    "replace-in-file replace-in-file.sync replace-in-file.replaceInFile": Target("write", 0, "files"),
    "write-file-atomic write-file-atomic.sync write-json-file in_place.InPlace shelve.open": Target("write"),
    "boto3.client().download_file": Target("write", 2, "Filename"),
    "urllib.request.urlretrieve shutil.unpack_archive torch.save joblib.dump": Target(
        "write", 1, "filename extract_dir f"
    ),
}
TARGETS = {name: target for names, target in _TARGETS.items() for name in names.split()}

SAVING_METHODS = words(
    "to_csv to_json to_parquet to_pickle to_excel savefig save imwrite write_csv write_parquet save_pretrained toFile"
    " writeFile appendFile outputFile writeJson writeJSON outputJSON"
    " extractall extractAllTo writeZip FileHandler RotatingFileHandler"
)
"""Methods of any object whose first argument is written."""
SAVING_CHAINS = re.compile(r"^(shelljs\..*\.to(End)?|(xml|lxml)\..*\.write|logging\.basicConfig)$")

COPIES = words(
    "distutils.dir_util.copy_tree Deno.copyFile ncp cpy"
    " shutil.copy shutil.copy2 shutil.copyfile shutil.copytree fs.copyFile fs.cp fs.copy"
)
MOVES = words("shutil.move os.rename os.renames os.replace fs.rename fs.move Deno.rename")
OPENS = words(
    "open io.open codecs.open gzip.open bz2.open lzma.open tarfile.open zipfile.ZipFile aiofiles.open fs.open"
    " io.FileIO tarfile.TarFile gzip.GzipFile h5py.File"
)

SHELL_LINES = words(
    "os.system os.popen subprocess.getoutput subprocess.getstatusoutput asyncio.create_subprocess_shell pexpect.run"
    " pexpect.spawn invoke.run get_ipython().system child_process.exec shelljs.exec execa.execaCommand execa.command"
    " $ bun.$ Bun.$ execa.$"
)
COMMAND_LISTS = words(
    "subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen pty.spawn Bun.spawn"
)
PROGRAMS_WITH_LISTS = words(
    "child_process.spawn child_process.execFile execa execa.execa execa.sync cross-spawn cross-spawn.sync"
    " nano-spawn tinyexec.x Deno.Command"
)

REMOVING_METHODS = words("rm remove delete rmdir rmtree removetree rm_rf")
"""Methods of any filesystem, local or not. They count when they are recursive."""

STATEMENT_METHODS = words(
    "execute executemany executescript exec_driver_sql exec query run prepare raw sql command execute_command unsafe"
    " $executeRaw $executeRawUnsafe $queryRawUnsafe $queryRaw fetch fetchval"
)
HTTP_CLIENTS = re.compile(r"(requests|httpx|aiohttp|axios|got|ky|fetch|node-fetch)\b")
REMOTE_METHODS = words("exec_command exec_run")

_STORES = (
    "all|bucket|objects|table|stack|cluster|db_\\w+|database|schema|index|collection|namespace|volume|snapshot|function"
    "|queue|topic|stream|repo|repository|dataset|keyspace"
)
WIPING_METHODS = re.compile(
    rf"(drop|delete|purge|truncate|destroy)_?({_STORES})s?(IfExists|Command)?|delete_(collection|namespace)\w*"
    r"|flush_?(all|db)|terminate_?instances(Command)?|queue_(purge|delete)",
    re.IGNORECASE,
)
WIPING_CHAINS = re.compile(
    r"\.(all\(\)|indices|query\(\)|[Bb]ucket\(\)|Table\(\))\.delete$|^docker(ode)?\b.*\.(prune\w*|remove)$"
    r"|^(pymongo|motor|mongodb|mongoose)\b.*\.drop$|\.collection\(\)\.drop$|^(knex|sequelize).*\.(truncate|drop)$"
    r"|__table__\.drop$|^knex(\(\))+\.(del|delete)$|^chromadb.*\.reset$"
    r"|^(boto3|aws-sdk|google\.cloud|@google-cloud|@?azure|@?kubernetes|minio|@?octokit|github)\b.*\.(begin_)?(delete|terminate)\w*$"
)

GIT_LIBRARIES = re.compile(
    r"(git\.(Repo|Git|cmd)|simple-git|isomorphic-git|nodegit|pygit2|dulwich|@?octokit|github|gitlab|@gitbeaker)\b"
)
GIT_METHODS = words(
    "commit create_commit push pull merge rebase reset checkout checkoutLocalBranch checkoutBranch clean revert addTag"
    " create_tag delete_tag create_head delete_head deleteLocalBranch create_remote addRemote addConfig cherry_pick"
    " set_value create_branch create_reference set_head"
    " createRef updateRef deleteRef create_git_ref create_file update_file delete_file createOrUpdateFileContents"
)
GIT_CHAINS = re.compile(r"\.(branches|references|remotes)(\.\w+)?\.(create|delete)$")
