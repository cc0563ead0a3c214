package dev.ferrule.inline;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** A kind of number that a native reads, and the bit patterns worth trying for it. */
enum Scalar {
    BYTE(8, 0), SHORT(16, 0), INT(32, 0), LONG(64, 0), HALF(16, 10), BFLOAT(16, 7), FLOAT(32, 23), DOUBLE(64, 52);

    /** Where half and bfloat16 overflow, become subnormal, underflow, and first cannot hold every integer. */
    private static final double[] EDGES = {65504, 65520, 65536, 0x1p-14, 0x1p-24, 0x1p-25, 0x1.8p-24, 2049, 2051,
        0x1.fep127, 0x1.ffp127, 0x1p-126, 0x1p-133, 0x1p-134, 257, 259};

    private final int bits;
    /** The stored bits of a float's significand; 0 for an integer. */
    private final int fraction;

    Scalar(int bits, int fraction) {
        this.bits = bits;
        this.fraction = fraction;
    }

    int bytes() {
        return bits / Byte.SIZE;
    }

    /** Both signs of zero, the extremes, infinity, quiet and signalling NaNs and {@link #EDGES}, with neighbours. */
    long[] specials() {
        long sign = 1L << bits - 1;
        long infinity = sign - (1L << fraction);
        LongStream own = fraction == 0 ? LongStream.of(0, sign)
                : LongStream.of(0, 1L << fraction, bias() << fraction, infinity, infinity + (1L << fraction - 1));
        LongStream edges = bits == Short.SIZE ? LongStream.empty()
                : Arrays.stream(EDGES).mapToLong(this::encode);
        return LongStream.concat(own, edges)
                .flatMap(value -> LongStream.of(value - 1, value, value + 1))
                .flatMap(value -> LongStream.of(value, fraction == 0 ? -value : value ^ sign))
                .map(this::cut).distinct().toArray();
    }

    /** A value of any size. Half end in a run of zeros or ones, so that they lie on or beside a rounding tie. */
    long random(SplittableRandom random) {
        long value = fraction == 0 ? random.nextLong() >> Long.SIZE - 1 - random.nextInt(bits) : random.nextLong();
        if (fraction != 0 && random.nextBoolean()) {
            long reach = Math.min(bias(), random.nextBoolean() ? 28 : 152);
            long exponent = bias() + random.nextLong(-reach, reach + 1);
            value = value & (1L << bits - 1 | (1L << fraction) - 1) | exponent << fraction;
        }
        if (random.nextBoolean()) {
            value = (value & -1L << random.nextInt(fraction == 0 ? bits : fraction)) + random.nextInt(-1, 2);
        }
        return cut(value);
    }

    /** The Java primitive with these bits. */
    Object box(long value) {
        return switch (this) {
            case BYTE -> (byte) value;
            case SHORT, HALF, BFLOAT -> (short) value;
            case INT -> (int) value;
            case LONG -> value;
            case FLOAT -> Float.intBitsToFloat((int) value);
            case DOUBLE -> Double.longBitsToDouble(value);
        };
    }

    /** Stores element {@code index} of an array of this kind. Both supported machines are little-endian. */
    void put(ByteBuffer memory, int index, long value) {
        for (int i = 0; i < bytes(); i++) {
            memory.put(index * bytes() + i, (byte) (value >> i * Byte.SIZE));
        }
    }

    private long encode(double value) {
        return switch (this) {
            case FLOAT -> Float.floatToRawIntBits((float) value);
            case DOUBLE -> Double.doubleToRawLongBits(value);
            default -> (long) value;
        };
    }

    private long bias() {
        return (1L << bits - fraction - 2) - 1;
    }

    private long cut(long value) {
        return value & -1L >>> Long.SIZE - bits;
    }
}
