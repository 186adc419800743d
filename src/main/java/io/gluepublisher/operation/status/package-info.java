/** What reads tables and changes none: status, check and history. */
@NullMarked
package io.gluepublisher.operation.status;

import org.jspecify.annotations.NullMarked;
