package fire

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/paulmach/orb"
	"golang.org/x/sync/errgroup"

	"github.com/burnscar/burnscar/internal/calendar"
	"github.com/burnscar/burnscar/internal/fault"
	"github.com/burnscar/burnscar/internal/grid"
	"github.com/burnscar/burnscar/internal/remote"
)

// FIRMSURL is the root of NASA's Fire Information for Resource Management System.
const FIRMSURL = "https://firms.modaps.eosdis.nasa.gov"

// KeylessDays is how many days before today the files that need no key reach back.
const KeylessDays calendar.Day = 7

const (
	keyPage      = FIRMSURL + "/api/map_key/"
	downloadPage = FIRMSURL + "/download/"

	daysPerRequest   = 5
	parallelRequests = 4
	quotaTries       = 7
	// Beyond this many detections, what was fetched for earlier boxes is forgotten.
	rememberedRows = 2_000_000
)

// Refusals that concern every satellite alike.
var (
	ErrKeyRefused = errors.New("FIRMS refused the key")
	ErrQuotaSpent = errors.New("the FIRMS key has used its quota: try again in ten minutes")
)

var (
	keylessFiles = map[Satellite]string{
		NOAA20:   "noaa-20-viirs-c2/csv/J1_VIIRS_C2",
		NOAA21:   "noaa-21-viirs-c2/csv/J2_VIIRS_C2",
		SuomiNPP: "suomi-npp-viirs-c2/csv/SUOMI_VIIRS_C2",
	}
	suomiLastDay = calendar.Date(2026, time.November, 2)
)

// FIRMS is a Source over NASA's service: its area API with a key, its files of the last week without.
// It keeps static sources, marked where FIRMS marks them.
//
// It asks for nothing twice, so it never sees later arrivals: make a new one for each run or poll.
type FIRMS struct {
	// QuotaPause, if set, is the wait between tries once the key's quota is spent. Without it that is an error at once.
	QuotaPause time.Duration

	root, key string
	files     *remote.Reader
	today     calendar.Day

	mutex     sync.Mutex
	available map[string]calendar.Period // by FIRMS's name for a source
	fetched   map[query][]Detection
	rows      int               // in fetched
	keyless   map[string]*table // by address
	lost      map[Satellite]error
}

type query struct {
	satellite Satellite
	box       orb.Bound
	day       calendar.Day
}

// NewFIRMS returns a client of the service at root, or at FIRMSURL if that is empty, and lets files read from it.
// The key may be empty.
func NewFIRMS(root, key string, files *remote.Reader, now time.Time) *FIRMS {
	root = strings.TrimSuffix(cmp.Or(root, FIRMSURL), "/")
	files.Allow(root)
	return &FIRMS{
		root: root, key: strings.TrimSpace(key), files: files, today: calendar.DayOf(now),
		fetched: map[query][]Detection{}, keyless: map[string]*table{}, lost: map[Satellite]error{},
	}
}

// CheckReach tells the user what to do if days lie further back than FIRMS goes without a key.
func (f *FIRMS) CheckReach(period calendar.Period) error {
	if oldest := f.today - KeylessDays; f.key == "" && period.From < oldest {
		return fault.Invalidf("%w for %s: without a key, FIRMS goes back only to %s. Get a free key at %s and set FIRMS_MAP_KEY, "+
			"or download VIIRS fires for %s from %s and give the zip to --fires",
			ErrNotCovered, period.From, oldest, keyPage, period.Widen(ReachDays), downloadPage)
	}
	return nil
}

// Fires implements Source. It survives the loss of a satellite, which is then missing from the coverage.
func (f *FIRMS) Fires(ctx context.Context, box orb.Bound, period calendar.Period) (Set, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	all := Set{Coverage: Coverage{}}
	failures := map[Satellite]error{}
	for _, satellite := range Satellites {
		if f.lost[satellite] != nil {
			continue
		}
		set, err := f.fetch(ctx, satellite, box, period)
		if errors.Is(err, ErrKeyRefused) || errors.Is(err, ErrQuotaSpent) || err != nil && (ctx.Err() != nil || f.key != "" && f.available == nil) {
			return Set{}, err
		} else if err != nil {
			failures[satellite] = err
		}
		all.Detections = append(all.Detections, set.Detections...)
		for _, run := range set.Coverage.Runs() {
			all.Coverage.Add(satellite, run)
		}
	}
	if len(all.Coverage) == 0 {
		return Set{}, cmp.Or(failures[NOAA20], failures[NOAA21], failures[SuomiNPP], f.CheckReach(period),
			fault.Invalidf("%w for %s in FIRMS: check the dates, or map from imagery alone with --fires none", ErrNotCovered, period))
	}
	for satellite, err := range failures {
		f.lost[satellite] = err
		slog.WarnContext(ctx, "going on without one satellite's fires", "satellite", satellite, "error", err)
	}
	all.Detections = Distinct(all.Detections)
	return all, nil
}

// Fetch returns one satellite's detections. Days that FIRMS does not have are left out of the coverage, without error.
func (f *FIRMS) Fetch(ctx context.Context, satellite Satellite, box orb.Bound, period calendar.Period) (Set, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	set, err := f.fetch(ctx, satellite, box, period)
	set.Detections = Distinct(set.Detections)
	return set, err
}

func (f *FIRMS) fetch(ctx context.Context, satellite Satellite, box orb.Bound, period calendar.Period) (Set, error) {
	period.To = min(period.To, f.today)
	if f.key == "" {
		return f.fetchKeyless(ctx, satellite, box, period)
	}
	if err := f.loadAvailability(ctx); err != nil {
		return Set{}, err
	}
	if f.rows > rememberedRows {
		f.fetched, f.rows = map[query][]Detection{}, 0
	}
	unfetched := map[string][]calendar.Day{}
	set := Set{Coverage: Coverage{}}
	for day := range period.Days() {
		// Where both have a day, the archive wins: it marks static sources.
		for _, source := range []string{"VIIRS_" + string(satellite) + "_SP", "VIIRS_" + string(satellite) + "_NRT"} {
			if days, ok := f.available[source]; ok && days.Contains(day) {
				set.Coverage[day] = []Satellite{satellite}
				if _, known := f.fetched[query{satellite, box, day}]; !known {
					unfetched[source] = append(unfetched[source], day)
				}
				break
			}
		}
	}
	if err := f.fetchAreas(ctx, satellite, box, unfetched); err != nil {
		return Set{}, fmt.Errorf("fetching %s fires: %w", satellite, err)
	}
	for day := range period.Days() {
		set.Detections = append(set.Detections, f.fetched[query{satellite, box, day}]...)
	}
	return set, nil
}

func (f *FIRMS) fetchAreas(ctx context.Context, satellite Satellite, box orb.Bound, daysBySource map[string][]calendar.Day) error {
	var mutex sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for source, days := range daysBySource {
		for _, run := range calendar.Runs(days) {
			for chunk := range slices.Chunk(slices.Collect(run.Days()), daysPerRequest) {
				group.Go(func() error {
					rows := newTable()
					for _, part := range grid.SplitBound(box) {
						address := fmt.Sprintf("/api/area/csv/%s/%s/%s/%d/%s", url.PathEscape(f.key), source, areaText(part), len(chunk), chunk[0])
						if err := f.download(ctx, address, rows); err != nil {
							return err
						}
					}
					mutex.Lock()
					defer mutex.Unlock()
					for _, day := range chunk {
						found := rows.find(box, calendar.Period{From: day, To: day})
						f.fetched[query{satellite, box, day}], f.rows = found, f.rows+len(found)+1
					}
					return nil
				})
			}
		}
	}
	return group.Wait()
}

func areaText(box orb.Bound) string {
	if box.Right()-box.Left() >= 360 && box.Top()-box.Bottom() >= 180 {
		return "world"
	}
	down := func(degrees float64) float64 { return math.Floor(degrees*1000) / 1000 }
	return fmt.Sprintf("%.3f,%.3f,%.3f,%.3f", down(box.Left()), down(box.Bottom()), -down(-box.Right()), -down(-box.Top()))
}

func (f *FIRMS) fetchKeyless(ctx context.Context, satellite Satellite, box orb.Bound, period calendar.Period) (Set, error) {
	period.From = max(period.From, f.today-KeylessDays)
	if period.Len() == 0 || satellite == SuomiNPP && period.From > suomiLastDay {
		return Set{Coverage: Coverage{}}, nil
	}
	span := "7d"
	if period.From >= f.today-2 {
		span = "48h" // which is three calendar days
	}
	address := "/data/active_fire/" + keylessFiles[satellite] + "_Global_" + span + ".csv"
	file := f.keyless[address]
	if file == nil {
		file = newTable()
		if err := f.download(ctx, address, file); err != nil {
			return Set{}, fmt.Errorf("fetching %s fires: %w", satellite, err)
		}
		file.endDownload() // the world has fires every day, so a stale file shows
		f.keyless[address] = file
	}
	return Set{Detections: file.find(box, period), Coverage: file.coverage(period)}, nil
}

func (f *FIRMS) loadAvailability(ctx context.Context) error {
	if f.available != nil {
		return nil
	}
	reply, err := f.get(ctx, "/api/data_availability/csv/"+url.PathEscape(f.key)+"/all")
	if err != nil {
		return err
	}
	records, _ := csv.NewReader(bytes.NewReader(reply)).ReadAll()
	available := map[string]calendar.Period{}
	for _, record := range records {
		field := func(name string) string {
			if i := slices.IndexFunc(records[0], func(header string) bool { return strings.EqualFold(header, name) }); i >= 0 {
				return record[i]
			}
			return ""
		}
		first, firstErr := calendar.ParseDay(field("min_date"))
		last, lastErr := calendar.ParseDay(field("max_date"))
		if firstErr == nil && lastErr == nil {
			available[field("data_id")] = calendar.Period{From: first, To: last}
		}
	}
	if len(available) == 0 {
		return f.refusal(string(reply), errors.New("it does not list the days available"))
	}
	f.available = available
	return nil
}

func (f *FIRMS) download(ctx context.Context, address string, into *table) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := f.downloadOnce(ctx, address, into)
		if err != nil && (f.QuotaPause == 0 || !errors.Is(err, ErrQuotaSpent)) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(f.QuotaPause)), backoff.WithMaxTries(quotaTries),
		backoff.WithNotify(func(error, time.Duration) { slog.WarnContext(ctx, "waiting for the FIRMS key's quota to renew") }))
	return err
}

func (f *FIRMS) downloadOnce(ctx context.Context, address string, into *table) error {
	reply, err := f.get(ctx, address)
	if err != nil {
		return err
	}
	// FIRMS also sends its errors with status 200.
	err = parseInto(ctx, into, "", bytes.NewReader(reply))
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	if text := f.hideKey(string(reply)); text != string(reply) { // err may quote a part of the key
		err = errors.New("it is not a table of fires")
	}
	return f.refusal(string(reply), err)
}

// get returns errors that are built anew, so that the key in the address is nowhere in their chain.
func (f *FIRMS) get(ctx context.Context, address string) ([]byte, error) {
	reply, err := f.files.Get(ctx, f.root+address)
	if err == nil || ctx.Err() != nil {
		return reply, ctx.Err()
	}
	if status, ok := errors.AsType[*remote.StatusError](err); ok {
		return nil, f.refusal(status.Body, err)
	}
	return nil, errors.New(f.hideKey(err.Error()))
}

func (f *FIRMS) refusal(reply string, cause error) error {
	switch text := strings.ToLower(reply); {
	case strings.Contains(text, "transaction limit"):
		return ErrQuotaSpent
	case strings.Contains(text, "invalid map_key"):
		return fault.Invalidf("%w: check FIRMS_MAP_KEY or get a free one at %s; a key that has used its quota works again in ten minutes",
			ErrKeyRefused, keyPage)
	}
	return fmt.Errorf("FIRMS answered %.100q: %s", strings.TrimSpace(f.hideKey(reply)), f.hideKey(cause.Error()))
}

func (f *FIRMS) hideKey(text string) string {
	if f.key == "" {
		return text
	}
	return strings.NewReplacer(url.PathEscape(f.key), "MAP_KEY", f.key, "MAP_KEY").Replace(text)
}
