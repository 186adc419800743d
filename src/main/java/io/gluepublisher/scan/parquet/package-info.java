/** Parquet footers, from bytes to columns. */
@NullMarked
package io.gluepublisher.scan.parquet;

import org.jspecify.annotations.NullMarked;
