/** Takes an export back. */
@NullMarked
package io.gluepublisher.operation.rollback;

import org.jspecify.annotations.NullMarked;
