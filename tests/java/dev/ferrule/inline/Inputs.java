package dev.ferrule.inline;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The inputs of one native, a bit pattern for each of its lanes. They are the same in every JVM. */
final class Inputs {
    private static final long SEED = 0x5eed;
    private static final int RANDOM_FOR_ONE_LANE = 12_000;
    private static final int RANDOM_FOR_SEVERAL = 2_000;

    private final List<Scalar> lanes;
    private final long[][] specials;
    private final SplittableRandom random = new SplittableRandom(SEED);

    Inputs(List<Scalar> lanes) {
        this.lanes = lanes;
        specials = lanes.stream().map(Scalar::specials).toArray(long[][]::new);
    }

    /** Every value of a 16-bit lane, with the other lanes drawn at random. */
    Stream<long[]> exhausting(int lane) {
        return IntStream.range(0, 1 << Short.SIZE).mapToObj(value -> with(draw(), lane, value));
    }

    /** Every special value of the last lane, against every one of the first if there are two, then random values. */
    Stream<long[]> sampling() {
        if (lanes.isEmpty()) {
            return Stream.of(new long[0]);
        }
        int last = lanes.size() - 1;
        Stream<long[]> special = LongStream.of(specials[last]).boxed().flatMap(value -> lanes.size() == 2
                ? LongStream.of(specials[0]).mapToObj(first -> new long[] {first, value})
                : Stream.of(with(draw(), last, value)));
        IntStream count = IntStream.range(0, last == 0 ? RANDOM_FOR_ONE_LANE : RANDOM_FOR_SEVERAL);
        return Stream.concat(special, count.mapToObj(unused -> draw()));
    }

    private long[] draw() {
        long[] input = new long[lanes.size()];
        for (int i = 0; i < input.length; i++) {
            int other = random.nextInt(i + 1);
            if (other < i && lanes.get(other) == lanes.get(i) && random.nextInt(4) == 0) {
                input[i] = input[other];
            } else if (random.nextInt(3) == 0) {
                input[i] = specials[i][random.nextInt(specials[i].length)];
            } else {
                input[i] = lanes.get(i).random(random);
            }
        }
        return input;
    }

    private static long[] with(long[] input, int lane, long value) {
        input[lane] = value;
        return input;
    }
}
