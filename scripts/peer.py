"""The benchmark's peer: what a team would write for itself. It checks nothing, and is not safe to run twice at once.

  peer.py create|nightly|iceberg MANIFEST   publishes an export; nightly drops each table first
  peer.py stream FILE...                    adds the files' partitions to their table
  peer.py file COLUMNS ROW_GROUPS           writes a Parquet file to stdout

A publish prints its seconds, without those of starting Python and its clients.
"""

import io
import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

os.environ["PYICEBERG_MAX_WORKERS"] = "64"

import boto3
import pyarrow
import pyarrow.parquet
from botocore.config import Config
from pyiceberg.catalog.glue import GlueCatalog

DATABASE = "sales"
THREADS = 64
GLUE_TYPES = {pyarrow.int64(): "bigint", pyarrow.float64(): "double", pyarrow.string(): "string"}

s3, glue = (boto3.client(name, config=Config(max_pool_connections=THREADS)) for name in ("s3", "glue"))
calls = ThreadPoolExecutor(THREADS)


def split(uri):
    return uri.removeprefix("s3://").split("/", 1)


def get(uri, **fields):
    bucket, key = split(uri)
    return s3.get_object(Bucket=bucket, Key=key, **fields)["Body"].read()


def files_in(folder):
    bucket, prefix = split(folder)
    pages = s3.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix)
    return [f"s3://{bucket}/{key}" for key in pages.search("Contents[].Key")]


def schema_of(uri):
    end = get(uri, Range="bytes=-65536")
    length = 8 + int.from_bytes(end[-8:-4], "little")
    return pyarrow.parquet.read_schema(io.BytesIO(end if length <= len(end) else get(uri, Range=f"bytes=-{length}")))


def storage_of(files):
    schema = pyarrow.unify_schemas(list(calls.map(schema_of, files)))
    return {"Columns": [{"Name": field.name, "Type": GLUE_TYPES[field.type]} for field in schema]}


def add_partitions(table, storage, files):
    folders = {os.path.dirname(file) for file in files if "=" in file}
    inputs = [{"Values": [each.split("=")[1]], "StorageDescriptor": storage | {"Location": each}} for each in folders]
    batches = [inputs[start : start + 100] for start in range(0, len(inputs), 100)]
    names = {"DatabaseName": DATABASE, "TableName": table}
    list(calls.map(lambda batch: glue.batch_create_partition(**names, PartitionInputList=batch), batches))


def create(table, folder):
    files = files_in(folder)
    storage = storage_of(files) | {"Location": folder}
    keys = [{"Name": "d", "Type": "string"}] if "=" in files[0] else []
    glue.create_table(
        DatabaseName=DATABASE, TableInput={"Name": table, "PartitionKeys": keys, "StorageDescriptor": storage}
    )
    add_partitions(table, storage, files)


def nightly(table, folder):
    glue.delete_table(DatabaseName=DATABASE, Name=table)
    create(table, folder)


def iceberg(table, folder):
    files = files_in(folder)
    catalog = GlueCatalog("peer", client=glue, **{"s3.endpoint": s3.meta.endpoint_url, "s3.region": "us-east-1"})
    location = f"s3://{split(folder)[0]}/peer/{table}"
    catalog.create_table((DATABASE, table), schema_of(files[0]), location).add_files(files)


def publish(command, uris):
    if command == "stream":
        add_partitions(uris[0].split("/")[-3], storage_of(uris), uris)
        return
    tables = [entry["table"] for entry in json.loads(get(uris[0]))["tables"]]
    if command != "nightly":
        glue.create_database(DatabaseInput={"Name": DATABASE})
    each = {"create": create, "nightly": nightly, "iceberg": iceberg}[command]
    with ThreadPoolExecutor(THREADS // 2) as pool:
        list(pool.map(lambda table: each(table, f"{os.path.dirname(uris[0])}/{DATABASE}/{table}/"), tables))


def write_file(columns, row_groups):
    rows = range(2000)
    samples = [list(rows), [row / 3 for row in rows], [f"item {row}" for row in rows]]
    file = io.BytesIO()
    table = pyarrow.table({f"column_{n}": samples[n % len(samples)] for n in range(columns)})
    pyarrow.parquet.write_table(table, file, row_group_size=len(rows) // row_groups)
    sys.stdout.buffer.write(file.getvalue())


if sys.argv[1] == "file":
    write_file(*map(int, sys.argv[2:]))
else:
    start = time.perf_counter()
    publish(sys.argv[1], sys.argv[2:])
    print(time.perf_counter() - start)
