# Sets up, builds, runs the headline experiments on the best device, and writes their charts and the report under out/.
# It needs Visual Studio's C++ tools, CMake, vcpkg and Python 3.10 or later. A Developer PowerShell has the first three.
#Requires -Version 5.1
$ErrorActionPreference = 'Stop'

function Stop-Quickstart([string]$Message) {
    [Console]::Error.WriteLine("error: $Message")
    exit 1
}

# PowerShell goes on after a program has failed.
function Assert-Success([int]$WorstAllowed = 0) {
    if ($LASTEXITCODE -lt 0 -or $LASTEXITCODE -gt $WorstAllowed) { exit $LASTEXITCODE }
}

function Find-Program([string[]]$Names, [string]$Advice) {
    $found = Get-Command $Names -CommandType Application -ErrorAction SilentlyContinue | Select-Object -First 1
    if (-not $found) { Stop-Quickstart "$($Names[-1]) was not found; $Advice" }
    $found.Source
}

Push-Location -LiteralPath (Split-Path $PSScriptRoot)
try {
    $cmake = Find-Program 'cmake' 'run this in a Developer PowerShell, or install CMake 3.22 or later'
    if (-not $env:VCPKG_ROOT) {
        Stop-Quickstart 'VCPKG_ROOT is not set; run this in a Developer PowerShell, or set it to a clone of vcpkg'
    }
    $python = '.venv/Scripts/python.exe'
    if (-not (Test-Path $python)) {
        & (Find-Program 'py', 'python' 'install Python 3.10 or later') -m venv .venv
        Assert-Success
    }
    Write-Output 'Installing into .venv what is missing'
    & $python -m pip install --quiet --disable-pip-version-check -r scripts/requirements.txt
    Assert-Success

    Write-Output 'Building. The first time, vcpkg compiles the libraries too, which is slow.'
    & $cmake --preset windows-vs
    Assert-Success
    & $cmake --build --preset vs-release --parallel
    Assert-Success

    $root = 'out/quickstart'
    $headliners = '03', '06', '11', '14', '15', '16'
    # The reference runs go along, so that your GPU is drawn beside them.
    foreach ($folder in Get-ChildItem experiments -Directory | Where-Object { $_.Name.Split('_')[0] -in $headliners }) {
        $name = $folder.Name
        New-Item -ItemType Directory -Force "$root/$name" | Out-Null
        Copy-Item -Recurse -Force "experiments/$name/README.md", "experiments/$name/trace.json",
            "experiments/$name/runs" "$root/$name"
    }
    $chosen = $headliners -join ','
    & $python scripts/run_experiment_data_collection.py --experiment $chosen --root $root --table --full `
        --binary build/windows-vs/Release/gpu_memory_layout_experiments.exe
    $status = $LASTEXITCODE
    Assert-Success -WorstAllowed 1
    & $python scripts/generate_experiment_artifacts.py --experiment $chosen --root $root
    Assert-Success
    & $python scripts/generate_report.py --root $root --output out/report.html
    Assert-Success
    Write-Output "The charts are under $(Join-Path $PWD $root)."
    Write-Output "Open $(Join-Path $PWD 'out/report.html') in a browser."
    exit $status
}
finally {
    Pop-Location
}
