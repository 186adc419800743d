package io.gluepublisher.scan.parquet;

/** A Parquet value's logical type, or else its converted type, or else its physical type. */
public enum ValueType {
  BOOLEAN,
  INT8,
  INT16,
  INT32,
  INT64,
  UINT8,
  UINT16,
  UINT32,
  UINT64,
  FLOAT16,
  FLOAT,
  DOUBLE,
  DECIMAL,
  DATE,
  TIME_MILLIS,
  TIME_MICROS,
  TIME_NANOS,
  LOCAL_TIMESTAMP,
  UTC_TIMESTAMP,
  LOCAL_TIMESTAMP_MILLIS,
  UTC_TIMESTAMP_MILLIS,
  LOCAL_TIMESTAMP_NANOS,
  UTC_TIMESTAMP_NANOS,
  INT96,
  INTERVAL,
  STRING,
  UUID,
  FIXED_BYTES,
  /** Bytes with no annotation, which old writers also use for text. */
  PLAIN_BYTES,
  /** Bytes that are known not to be text, such as BSON or a geometry. */
  OTHER_BYTES,
  NULL
}
