// An INA226 with a 0.1 ohm shunt on a 5 V supply, seen from the two wires of its I2C bus
// (data sheet SBOS547). Only its triggered mode is modelled. Times are in microseconds.
public class Ina226
{
    public Ina226(double idleWatts, double[] stepMicros, double[] stepWatts)
    {
        this.idleWatts = idleWatts;
        this.stepMicros = stepMicros;
        this.stepWatts = stepWatts;
    }

    public bool PullsData { get; private set; }

    public void SetMarker(bool high, double now)
    {
        Convert(now);
        busySince = high ? now : (double?)null;
    }

    // The levels are those that the master leaves the lines at.
    public void SetLines(bool clock, bool data, double now)
    {
        if(clock && lastClock && data != lastData)
        {
            listening = !data; // a start, or a stop
            sending = false;
            bit = -1;
            index = 0;
        }
        else if(listening && clock && !lastClock)
        {
            received = received << 1 | (data ? 1 : 0);
        }
        else if(listening && !clock && lastClock)
        {
            NextBit(now);
        }
        lastClock = clock;
        lastData = data;
    }

    private void NextBit(double now)
    {
        bit = (bit + 1) % 9;
        if(bit == 0 && index > 0 && reads)
        {
            // After the address the master's line was released; later a high one ends the read.
            listening = !sending || (received & 1) == 0;
            sending = true;
        }
        if(bit < 8)
        {
            PullsData = listening && sending && (outgoing & 0x8000) == 0;
            outgoing <<= sending ? 1 : 0;
        }
        else
        {
            PullsData = !sending && Accept(received & 0xff, now);
        }
    }

    private bool Accept(int value, double now)
    {
        switch(index++)
        {
        case 0:
            listening = value >> 1 == Address;
            reads = (value & 1) != 0;
            outgoing = listening && reads ? Read(now) : 0;
            return listening;
        case 1:
            pointer = value;
            return true;
        case 2:
            highByte = value;
            return true;
        default:
            if(pointer == 0)
            {
                Trigger(highByte << 8 | value, now);
            }
            return true;
        }
    }

    private int Read(double now)
    {
        Convert(now);
        switch(pointer)
        {
        case 0x01: return shunt;
        case 0x02: return (int)(Volts / 1.25e-3);
        case 0x06: return converted == averaged ? 8 : 0;
        case 0xfe: return 0x5449;
        case 0xff: return 0x2260;
        default: return 0;
        }
    }

    private void Trigger(int setting, double now)
    {
        averaged = (setting & 7) == 3 ? Averages[setting >> 9 & 7] : 0;
        shuntMicros = ConversionMicros[setting >> 3 & 7];
        periodMicros = shuntMicros + ConversionMicros[setting >> 6 & 7];
        triggered = now;
        converted = 0;
        sum = 0;
    }

    // Catches up with the conversions that are over. Each sees the power at its middle.
    private void Convert(double now)
    {
        while(converted < averaged && triggered + (converted + 1) * periodMicros <= now)
        {
            sum += Watts(triggered + converted * periodMicros + shuntMicros / 2);
            if(++converted == averaged)
            {
                var steps = System.Math.Round(sum / averaged / Volts * ShuntOhms / 2.5e-6);
                shunt = (int)System.Math.Min(steps, 0x7fff);
            }
        }
    }

    private double Watts(double time)
    {
        if(busySince == null || time < busySince)
        {
            return idleWatts;
        }
        var left = (time - busySince.Value) % System.Linq.Enumerable.Sum(stepMicros);
        var step = 0;
        for(; step < stepMicros.Length - 1 && left >= stepMicros[step]; step++)
        {
            left -= stepMicros[step];
        }
        return stepWatts[step];
    }

    private bool lastClock = true, lastData = true, listening, reads, sending;
    private int bit, index, received, outgoing, pointer, highByte, averaged = -1, converted, shunt;
    private double triggered, shuntMicros, periodMicros, sum;
    private double? busySince;

    private readonly double idleWatts;
    private readonly double[] stepMicros, stepWatts;

    private const int Address = 0x40;
    private const double Volts = 5, ShuntOhms = 0.1;
    private static readonly int[] Averages = { 1, 4, 16, 64, 128, 256, 512, 1024 };
    private static readonly int[] ConversionMicros = { 140, 204, 332, 588, 1100, 2116, 4156, 8244 };
}
