"""Builds the lab's container images as docker-archive files.

    images.py LAB_HOME solr VERSION...    the images that a SolrCloud needs, in LAB_HOME/images
    images.py LAB_HOME old-solr VERSION   a Solr that conda-forge lacks, from Maven's artifacts; prints the file's path
    images.py LAB_HOME program FILE       one program alone, as LAB_HOME/program.tar; prints the image's name

The Solr images hold the Apache release with its own entry-point scripts, laid out as the
official image is, on the same version of Java. An old Solr has Apache's own jars on its own Jetty,
but the start script and the config set in `old-solr/` are ours. The ZooKeeper image holds Debian's
ZooKeeper under the official image's paths, without that image's entry point, so a pod must
write its own zoo.cfg and myid.
"""

import hashlib
import io
import json
import shlex
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Callable
from pathlib import Path

HOME = Path(sys.argv[1])
PATH = "/opt/java/openjdk/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
BUSYBOX = """
    mkdir bin etc; mkdir -m1777 tmp; cp /bin/busybox bin/
    for applet in $(bin/busybox --list); do [ -e "bin/$applet" ] || ln -s busybox "bin/$applet"; done"""
DEBIAN = """
    mmdebstrap --quiet --variant=essential \\
        --include=procps,lsof,wget,curl,netcat-openbsd,mawk,tini,libstdc++6,openssl bookworm .
    rm -rf usr/share/{doc,man,locale,info} etc/apt dev/*
    echo 'solr:x:8983:8983::/var/solr:/bin/sh' >>etc/passwd; echo 'solr:x:8983:' >>etc/group
    echo 'zookeeper:x:1000:1000::/data:/bin/sh' >>etc/passwd; echo 'zookeeper:x:1000:' >>etc/group"""
ZOOKEEPER = """
    mkdir -p apache-zookeeper-bin/{bin,lib}; install -d -o 1000 -g 1000 conf data datalog logs
    for jar in zookeeper zookeeper-jute metrics-core snappy-java commons-io commons-cli slf4j-api slf4j-simple; do
        cp -L /usr/share/java/$jar.jar apache-zookeeper-bin/lib/
    done
    cp -L /usr/share/java/netty-{buffer,codec,common,handler,resolver,transport*}.jar apache-zookeeper-bin/lib/
    cp /usr/share/zookeeper/bin/zk{Server,Cli}.sh apache-zookeeper-bin/bin/
    echo 'JAVA=java ZOOCFG=/conf/zoo.cfg' >apache-zookeeper-bin/bin/zkEnv.sh
    echo 'CLASSPATH="/conf:/apache-zookeeper-bin/lib/*"' >>apache-zookeeper-bin/bin/zkEnv.sh"""


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cached(path: Path, build: Callable[[Path], None]) -> Path:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        build(partial)
        partial.rename(path)
    return path


def pack(script: str, out: Path) -> None:
    """Writes the files that `script` leaves in an empty folder."""
    root = out.with_suffix(".root")
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir()
    script += f"\ntar --numeric-owner -cf {shlex.quote(str(out))} ."
    subprocess.run(["bash", "-euc", script], cwd=root, check=True, stdout=subprocess.DEVNULL)
    shutil.rmtree(root)


def layer(name: str, script: str) -> Path:
    key = hashlib.sha256(script.encode()).hexdigest()[:8]
    return cached(HOME / "layers" / f"{name}-{key}.tar", lambda out: pack(script, out))


def java(version: int) -> Path:
    jdk = shlex.quote(f"{HOME}/jdk-{version}/lib/jvm")
    script = f"""
        mkdir -p opt/java; cp -a {jdk} opt/java/openjdk
        rm -rf opt/java/openjdk/{{jmods,include,legal,man,lib/src.zip,lib/ct.sym}}
        opt/java/openjdk/bin/java -Xshare:dump"""
    return layer(f"java-{version}", script)


def write_image(out: Path, tags: list[str], layers: list[Path], config: dict[str, object]) -> None:
    rootfs = {"type": "layers", "diff_ids": [f"sha256:{digest(path)}" for path in layers]}
    documents = {
        "config.json": {"architecture": "amd64", "os": "linux", "config": config, "rootfs": rootfs},
        "manifest.json": [{"Config": "config.json", "RepoTags": tags, "Layers": [path.name for path in layers]}],
    }
    with tarfile.open(out, "w") as archive:
        for path in layers:
            archive.add(path, path.name)
        for name, document in documents.items():
            data = json.dumps(document).encode()
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))


def image(tags: list[str], layers: list[Path], folder: str = "images", **config: object) -> Path:
    name = tags[0].split("/")[-1].replace(":", "-")
    path = HOME / folder / f"{name}.{hashlib.sha256(repr([layers, config]).encode()).hexdigest()[:8]}.tar"
    for outdated in set(path.parent.glob(f"{name}.*tar")) - {path}:
        outdated.unlink()
    return cached(path, lambda out: write_image(out, tags, layers, config))


def solr_images(versions: list[str]) -> None:
    busybox, debian = layer("busybox", BUSYBOX), layer("debian", DEBIAN)
    pause = ["/bin/sh", "-c", "trap exit TERM INT; sleep 2147483647 & wait"]
    image(["localhost/pause:lab"], [busybox], Entrypoint=pause)
    image(["library/busybox:1.36", "library/busybox:1.28.0-glibc"], [busybox], Cmd=["/bin/sh"])
    image(
        ["library/zookeeper:3.8"],
        [debian, java(17), layer("zookeeper", ZOOKEEPER)],
        Volumes={"/data": {}, "/datalog": {}, "/logs": {}},
        Env=[
            f"PATH={PATH}:/apache-zookeeper-bin/bin",
            "JAVA_HOME=/opt/java/openjdk",
            "ZOOCFGDIR=/conf",
            "ZOO_LOG_DIR=/logs",
        ],
        WorkingDir="/apache-zookeeper-bin",
        Cmd=["zkServer.sh", "start-foreground"],
    )
    for version in versions:
        release = shlex.quote(f"{HOME}/solr-{version}/libexec/apache-solr")
        script = f"""
            mkdir -p opt etc/default; cp -a {release} opt/solr-{version}; ln -s solr-{version} opt/solr
            rm -rf opt/solr/{{docs,licenses,cross-dc-manager}}; mv opt/solr/bin/solr.in.sh etc/default/"""
        solr_image(version, script, "images")


def solr_image(version: str, script: str, folder: str) -> Path:
    is_10 = int(version.split(".")[0]) >= 10
    script += "\nmkdir -p docker-entrypoint-initdb.d; install -d -m0770 -o 8983 -g 0 var/solr"
    return image(
        [f"library/solr:{version}"],
        [layer("debian", DEBIAN), java(25 if is_10 else 17), layer(f"solr-{version}", script)],
        folder,
        User="8983",
        WorkingDir="/opt/solr",
        Volumes={"/var/solr": {}},
        Entrypoint=["docker-entrypoint.sh"],
        Cmd=["solr-foreground"],
        Env=[
            f"PATH=/opt/solr/bin:/opt/solr/docker/scripts:{PATH}",
            "JAVA_HOME=/opt/java/openjdk",
            "SOLR_INCLUDE=/etc/default/solr.in.sh",
            "SOLR_HOME=/var/solr/data",
            "SOLR_PID_DIR=/var/solr",
            "SOLR_LOGS_DIR=/var/solr/logs",
            "LOG4J_PROPS=/var/solr/log4j2.xml",
            ("SOLR_HOST_BIND" if is_10 else "SOLR_JETTY_HOST") + "=0.0.0.0",
        ],
    )


def old_solr_image(version: str) -> Path:
    files = Path(__file__).resolve().parent / "old-solr"
    ours, javac = shlex.quote(str(files)), shlex.quote(f"{HOME}/jdk-17/bin/javac")
    script = f"""
        # {[digest(path) for path in sorted(files.iterdir())]}
        lib=$PWD/opt/solr/server/solr-webapp/webapp/WEB-INF/lib conf=opt/solr/server/solr/configsets/_default/conf
        mkdir -p opt/solr/bin $conf; cp {ours}/{{solrconfig,schema}}.xml $conf
        install {ours}/solr opt/solr/bin/; ln -s solr opt/solr/bin/docker-entrypoint.sh
        mvn -B -q -f {ours}/pom.xml -Dsolr={version} -DoutputDirectory="$lib" dependency:copy-dependencies >&2
        {javac} -proc:none -cp "$lib/*" -d opt/solr/server {ours}/Start.java"""
    return solr_image(version, script, "old-images")


def program_image(program: Path) -> str:
    """Laid out as release/image does it, with the host's C library since the program is not static."""
    quoted, files = shlex.quote(str(program)), HOME / "program-layer.tar"
    script = f"""
        strip -o {shlex.quote(program.name)} {quoted}
        for library in $(ldd {quoted} | grep -o '/[^ ]*'); do cp -L --parents "$library" .; done"""
    pack(script, files)
    name = f"{program.name}:{digest(program)[:12]}"
    write_image(HOME / "program.tar", [name], [files], {"User": "65532:65532", "Entrypoint": [f"/{program.name}"]})
    return name


if sys.argv[2] == "solr":
    solr_images(sys.argv[3:])
elif sys.argv[2] == "old-solr":
    print(old_solr_image(sys.argv[3]))
else:
    print(program_image(Path(sys.argv[3])))
