/** Glue's tables, partitions, names and limits as plain values. */
@NullMarked
package io.gluepublisher.table;

import org.jspecify.annotations.NullMarked;
