/** From an export and the current table to the change between them. Nothing here does I/O. */
@NullMarked
package io.gluepublisher.table.plan;

import org.jspecify.annotations.NullMarked;
