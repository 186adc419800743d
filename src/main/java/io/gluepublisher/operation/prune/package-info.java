/** Removes old dated copies, and what has lost its files. */
@NullMarked
package io.gluepublisher.operation.prune;

import org.jspecify.annotations.NullMarked;
