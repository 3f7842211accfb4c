# shellcheck shell=bash
# Sourced. Lets apt download into the working directory, from the Debian mirror that the system uses, with lists of its
# own. It needs no root, and leaves the system's sources and packages as they are.

# private_apt_start LINE...: lines of a sources.list, in which apt fills in $(REPO_URI) and $(CODENAME).
private_apt_start() {
    local line codename
    codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    mkdir -p lists/partial archives/partial
    for line in "$@"; do
        apt-get indextargets --format "$line" 'Origin: Debian' "Codename: $codename" 'Component: main'
    done | sort -u >sources.list
    if [[ ! -s sources.list ]]; then
        echo "error: apt knows no Debian mirror. This needs Debian, after an 'apt-get update'." >&2
        return 1
    fi
    private_apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)"
        -o APT::Update::Error-Mode=any)
    # The system's hooks would tidy or rebuild the system's caches.
    printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >apt.conf
    private_apt+=(-c "$PWD/apt.conf")
    "${private_apt[@]}" update
}
