#!/usr/bin/env bash
# Starts Beam's job server for Flink on loopback, and prints its address for
# --endpoint. Each job runs on a Flink inside the server, unless the arguments
# name a cluster: --flink-master HOST:8081.
#
# Needs Java 17, and Maven for the first run. TWINVEC_FLINK_JAR names a job
# server jar to use instead of the one from Maven Central.
set -euo pipefail

artifact=beam-runners-flink-1.20-job-server
# As in go.mod. Older job servers listen on every interface, whatever their port.
version=2.79.0
cache=${XDG_CACHE_HOME:-$HOME/.cache}/twinvec
jar=${TWINVEC_FLINK_JAR:-$cache/$artifact-$version.jar}

run=$(mktemp -d)
trap 'if [[ -n ${server:-} ]]; then kill "$server" 2>/dev/null || true; fi; rm -rf "$run" "${download:-}"' EXIT
trap 'exit 130' INT TERM

if [[ ! -f $jar && -z ${TWINVEC_FLINK_JAR:-} ]]; then
	echo "Fetching $artifact $version into $cache" >&2
	mkdir -p "$cache"
	download=$(mktemp -d "$cache/download.XXXXXX")
	(cd "$run" && mvn --batch-mode --quiet --strict-checksums dependency:copy \
		"-Dartifact=org.apache.beam:$artifact:$version" "-DoutputDirectory=$download" >&2)
	mv "$download/$artifact-$version.jar" "$jar"
fi

# Flink binds every interface unless told otherwise.
cat >"$run/config.yaml" <<'YAML'
jobmanager.bind-host: localhost
jobmanager.rpc.address: localhost
taskmanager.bind-host: localhost
taskmanager.host: localhost
rest.bind-address: localhost
rest.address: localhost
taskmanager.memory.network.min: 512mb
taskmanager.memory.network.max: 512mb
taskmanager.memory.managed.size: 1gb
YAML

# Port 0 matters: given a port, the job server binds every interface, whatever
# --job-host says, and it has no authentication.
: >"$run/log"
java --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.util=ALL-UNNAMED \
	--add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/sun.nio.ch=ALL-UNNAMED \
	-jar "$jar" --job-port 0 --artifact-port 0 --expansion-port -1 \
	--artifacts-dir "$run/artifacts" --flink-conf-dir "$run" "$@" > >(tee -a "$run/log" >&2) 2>&1 &
server=$!

until endpoint=$(sed -n 's/.*JobService started on \([^ ]*:[0-9]*\).*/\1/p' "$run/log") && [[ -n $endpoint ]]; do
	if ! kill -0 "$server" 2>/dev/null; then
		echo "The job server did not start." >&2
		exit 1
	fi
	sleep 0.2
done
echo "$endpoint"
wait "$server"
