"""Times the reading of a PubMed XML file, beside pubmed_parser.

python benchmarks/reading.py pubmed21n1298.xml.gz --peer-python PEER/bin/python
"""

import argparse
import subprocess
import sys

RUNS = 3
READERS = {
    "litwatch": "from pipelines.readers import read_records as read",
    "pubmed_parser": "import pubmed_parser; read = lambda path: pubmed_parser.parse_medline_xml(str(path))",
}
TIMING = """
import pathlib, resource, sys, time
start = time.process_time()
count = sum(1 for _ in read(pathlib.Path(sys.argv[1])))
print(count / (time.process_time() - start), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def measure(python: str, reader: str, file: str) -> tuple[float, float]:
    """Records a CPU second, and peak memory in MB."""
    output = subprocess.check_output([python, "-c", READERS[reader] + TIMING, file], text=True)
    rate, memory = map(float, output.split())
    return rate, memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--peer-python", default=sys.executable, help="a Python that has pubmed_parser")
    arguments = parser.parse_args()
    rates = []
    for reader, python in zip(READERS, (sys.executable, arguments.peer_python), strict=True):
        rate, memory = sorted(measure(python, reader, arguments.file) for _ in range(RUNS))[RUNS // 2]
        rates.append(rate)
        print(f"{reader:14} {rate:7,.0f} records/s {memory:5.0f} MB")
    print(f"ratio {rates[0] / rates[1]:.1f}")


if __name__ == "__main__":
    main()
