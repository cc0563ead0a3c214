package dev.ferrule.bench;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Says how a JMH benchmark appears in its table. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Row {
    /** What is timed, in Markdown. */
    String value();

    /** What Ferrule must reach. */
    Goal goal() default Goal.LEVEL;

    /** The size from which the goal holds. Below it, Ferrule must be level with tuned upstream. */
    int from() default 0;

    /** What upstream runs in place of a benchmark that needs Ferrule, as {@code Class.method}. */
    String upstream() default "";

    /** Another benchmark to time beside this one, under Ferrule, as {@code Class.method}. */
    String reference() default "";
}
