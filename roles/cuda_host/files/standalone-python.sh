#!/bin/sh
# Unpacks, keeps or removes a standalone Python. The action plugin cuda_python sets the variables above this text.
# shellcheck disable=SC2154
set -u
umask 022

refuse() {
  [ -z "${folder:-}" ] || rm -rf "$folder"
  printf 'cudafit-code=%s\ncudafit-message=%s\ncudafit-fix=%s\n' "$1" "$(printf %s "$2" | tr '\r\n' '  ')" "$3"
  exit 1
}

# Ctrl-C leaves a folder behind. A recent one may belong to a run that is still going.
sweep() {
  find /var/tmp /tmp "${HOME:-/}" -maxdepth 1 -name 'cudafit-python.*' -user "$(id -u)" -mmin +60 \
    -exec rm -rf {} + 2>/dev/null
}

# The first place that is writable and not mounted noexec.
make_folder() {
  for parent in /var/tmp /tmp "${HOME:-/}"; do
    folder=$(mktemp -d "$parent/cudafit-python.XXXXXX" 2>/dev/null) || continue
    if echo 'exit 0' >"$folder/test" && chmod +x "$folder/test" && "$folder/test" 2>/dev/null; then
      chmod 755 "$folder"
      return
    fi
    rm -rf "$folder"
  done
  refuse no-python "No temporary folder is writable and allows programs." "free some space, or install Python 3.9+."
}

download() {
  if [ "${url#file://}" != "$url" ]; then
    cp "${url#file://}" "$1"
  elif command -v curl >/dev/null; then
    { [ -z "$login" ] || printf 'user = "%s"\n' "$(printf %s "$login" | sed 's/\\/\\\\/g')"; } |
      curl --config - --fail --silent --show-error --location --connect-timeout 30 --speed-time 60 \
        --continue-at - --output "$1" "$url"
  elif command -v wget >/dev/null; then
    { [ -z "$login" ] || printf 'user=%s\npassword=%s\n' "${login%%:*}" "${login#*:}"; } |
      wget --config /dev/stdin --no-verbose --timeout 60 --tries 1 --continue --output-document "$1" "$url"
  else
    echo "the host has neither curl nor wget"
    return 1
  fi
}

unpack() {
  make_folder
  archive=$folder/python.tar.gz
  for pause in 1 3 8 0; do
    problem=$(download "$archive" 2>&1) && break
    [ "$pause" -gt 0 ] || refuse download-failed "The host has no Python 3.9 or later, and $url failed: $problem" \
      "check the host's network, cudafit_proxy and cudafit_mirror, or install a newer Python."
    sleep "$pause"
  done
  found=$(sha256sum <"$archive" | cut -d' ' -f1)
  [ "$found" = "$sha256" ] || refuse checksum "$url has SHA-256 $found, not $sha256. It was deleted unopened." \
    "check the mirror or proxy. If you repacked the file yourself, list it in cudafit_checksums as $file."
  problem=$(tar -xzf "$archive" --no-same-owner -C "$folder" 2>&1 && "$folder/python/bin/python3" -c 'import ssl' 2>&1) ||
    refuse no-python "The standalone Python does not work here: $problem" "correct that, or install Python 3.9+."
  rm -f "$archive" "$folder/test"
}

# The copy takes its name last, so a Python at $home is always whole. The copy also gets /opt's SELinux label.
keep() {
  problem=$({ mkdir -p "${home%/*}" && rm -rf "$home~" && cp -RP --preserve=mode,timestamps "$folder/python" "$home~" &&
    rm -rf "$home" && mv "$home~" "$home"; } 2>&1) ||
    refuse install-failed "Could not put Python in $home: $problem" "correct that, then run again."
  rm -rf "$folder"
}

sweep
case $action in
  unpack) unpack ;;
  kept) keep ;;
  released) rm -rf "$folder" ;;
esac
echo "cudafit-folder=$folder"
