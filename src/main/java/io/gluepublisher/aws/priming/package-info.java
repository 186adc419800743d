/** A stand-in for AWS inside the process, on which the code runs before it is needed. */
@NullMarked
package io.gluepublisher.aws.priming;

import org.jspecify.annotations.NullMarked;
